// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * A user that comes while a device is being removed, as a connection request
 * to nvmet can. "refusals" counts what it was refused: a PD, and starting a QP.
 */
#include <linux/module.h>
#include <rdma/ib_verbs.h>

static unsigned int refusals;
module_param(refusals, uint, 0400);

static struct ib_client client;

static int make_qp(struct ib_device *device)
{
	struct ib_qp_init_attr attr = { .qp_type = IB_QPT_RC,
					.cap = { 1, 1, 1, 1 } };
	struct ib_pd *pd = ib_alloc_pd(device, 0);
	struct ib_qp *qp;

	if (IS_ERR(pd))
		return PTR_ERR(pd);
	attr.send_cq = ib_alloc_cq_any(device, NULL, 2, IB_POLL_DIRECT);
	attr.recv_cq = attr.send_cq;
	qp = IS_ERR(attr.send_cq) ? ERR_CAST(attr.send_cq) :
				    ib_create_qp(pd, &attr);
	if (!IS_ERR(qp)) {
		ib_set_client_data(device, &client, qp);
		return 0;
	}
	if (!IS_ERR(attr.send_cq))
		ib_free_cq(attr.send_cq);
	ib_dealloc_pd(pd);
	return PTR_ERR(qp);
}

static void come_late(struct ib_device *device, void *data)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_INIT, .port_num = 1 };
	struct ib_pd *pd = ib_alloc_pd(device, 0);
	struct ib_qp *qp = data;
	struct ib_cq *cq = qp->send_cq;

	if (IS_ERR(pd))
		refusals++;
	else
		ib_dealloc_pd(pd);
	if (ib_modify_qp(qp, &attr,
			 IB_QP_STATE | IB_QP_PORT | IB_QP_PKEY_INDEX |
				 IB_QP_ACCESS_FLAGS) == -ENODEV)
		refusals++;
	pd = qp->pd;
	ib_destroy_qp(qp);
	ib_free_cq(cq);
	ib_dealloc_pd(pd);
}

static struct ib_client client = { .name = KBUILD_MODNAME,
				   .add = make_qp,
				   .remove = come_late };

module_driver(client, ib_register_client, ib_unregister_client);

MODULE_DESCRIPTION("A user of a device that is being removed");
MODULE_LICENSE("Dual BSD/GPL");
