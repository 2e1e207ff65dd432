/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What differs between the protocols that an adapter can speak. */
#ifndef TERN_PROTOCOL_H
#define TERN_PROTOCOL_H

#include <rdma/ib_verbs.h>

#include <tern/cmd.h>

struct tern_dev;
struct tern_qp;

/**
 * enum tern_transition_flags - What a change of a QP's state involves.
 * @TERN_ALLOWED: The verb succeeds, if only without effect.
 * @TERN_ENTERS: The QP takes the new state.
 * @TERN_COMMAND: The adapter is told.
 * @TERN_STOPS: All of the QP's work is flushed from then on.
 * @TERN_RESTARTS: The counters of its queues start again at 0.
 * @TERN_BY_CM: Only the connection manager may make this change.
 */
enum tern_transition_flags {
	TERN_ALLOWED = BIT(0),
	TERN_ENTERS = BIT(1),
	TERN_COMMAND = BIT(2),
	TERN_STOPS = BIT(3),
	TERN_RESTARTS = BIT(4),
	TERN_BY_CM = BIT(5),
};

/**
 * struct tern_transition - One change of a QP's state.
 * @flags: enum tern_transition_flags, or 0 if the change is not allowed
 * @code: the adapter's number for the new state
 */
struct tern_transition {
	u8 flags;
	u8 code;
};

/**
 * struct tern_protocol_ops - The traits and operations of one protocol.
 * @device_ops: the verbs that only this protocol has
 * @gsi: Optional. The operations of QP 1, if software stands in for the adapter
 *	there. Only its members that concern a QP are used.
 * @node_type: the kind of node that ib_core is told of
 * @foreign_extensions: the capabilities that mean nothing in this protocol
 * @nr_counters: how many of enum tern_counter the port shows
 * @qp_types: a bit for each enum tern_qp_type that the protocol can carry
 * @initial_state: the state of a new QP
 * @live_states: a bit for each state in which the adapter may move a QP's data
 * @receives_in_reset: whether receives can be posted in IB_QPS_RESET
 * @sinks_need_remote_write: Whatever is registered for local writes gets remote
 *	write too, because the adapter needs that on the target of a read and this
 *	protocol's users do not know it.
 * @fixed_timeout: the local ACK timeout of an adapter that takes none
 * @fixed_retry_cnt: the retry count of such an adapter
 * @fixed_rnr_timer: the RNR timer of such an adapter
 * @init: Optional. Prepares the protocol before the device is registered.
 * @cleanup: Optional. Undoes @init after the device is unregistered.
 * @netdev_moved: Optional. The paired netdev has entered another network
 *	namespace, or the driver starts or stops following it. It is called under
 *	the RTNL, between @init and @cleanup.
 * @describe_port: Fills in the constant attributes of the port.
 * @path_mtu: Returns the largest path MTU that fits into a netdev's MTU.
 * @fixed_attrs: Returns the mask of QP attributes that the adapter ignores.
 * @init_qp: Optional. Prepares the protocol's part of a new QP.
 * @create_emulated: Optional. Takes the place of the command that creates a QP.
 * @destroy_emulated: With it, takes the place of the command that destroys the QP.
 * @ring_emulated: With it, takes the place of the SQ's doorbell, in any context.
 * @disconnect_qp: Optional. Ends the connection of a QP that is being
 *	destroyed, so that the protocol drops its references to the QP.
 * @cleanup_qp: Optional. Undoes @init_qp once the last reference is gone.
 * @modify_qp: Carries out the modify verb, whose attributes are within range.
 * @query_state: Fills in the state and whether the SQ is draining. It is called
 *	under the QP's state lock.
 * @transition: Looks up a change of state. Its last argument says whether the
 *	QP's format can be reset whatever the protocol.
 * @set_state: Sends the command for a transition, with the attributes of the
 *	modify verb if there are any. It is called under the QP's state lock.
 * @qp_event: Optional. Takes an asynchronous event that only this protocol has,
 *	and returns whether it did. It is called in interrupt context.
 *
 * The verbs objects reach a protocol through this table alone.
 */
struct tern_protocol_ops {
	const struct ib_device_ops *device_ops;
	const struct tern_protocol_ops *gsi;
	u8 node_type;
	u32 foreign_extensions;
	unsigned int nr_counters;
	u32 qp_types;
	enum ib_qp_state initial_state;
	u32 live_states;
	bool receives_in_reset;
	bool sinks_need_remote_write;
	u8 fixed_timeout;
	u8 fixed_retry_cnt;
	u8 fixed_rnr_timer;

	int (*init)(struct tern_dev *dev);
	void (*cleanup)(struct tern_dev *dev);
	void (*netdev_moved)(struct tern_dev *dev);
	void (*describe_port)(const struct tern_dev *dev,
			      struct ib_port_immutable *port);
	enum ib_mtu (*path_mtu)(int netdev_mtu);
	int (*fixed_attrs)(const struct tern_dev *dev);

	void (*init_qp)(struct tern_qp *qp);
	int (*create_emulated)(struct tern_qp *qp);
	void (*destroy_emulated)(struct tern_qp *qp);
	void (*ring_emulated)(struct tern_qp *qp);
	void (*disconnect_qp)(struct tern_qp *qp);
	void (*cleanup_qp)(struct tern_qp *qp);
	int (*modify_qp)(struct tern_qp *qp, const struct ib_qp_attr *attr,
			 int mask);
	int (*query_state)(struct tern_qp *qp, struct ib_qp_attr *attr);
	struct tern_transition (*transition)(enum ib_qp_state from,
					     enum ib_qp_state to,
					     bool resettable);
	int (*set_state)(struct tern_qp *qp, u8 code,
			 const struct ib_qp_attr *attr, int mask);
	bool (*qp_event)(struct tern_qp *qp, enum tern_event type);
};

#endif
