# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause

obj-$(CONFIG_INFINIBAND_TERN) += tern.o

tern-y := main.o instance.o health.o adapter.o cmdq.o eq.o cmd.o ids.o ring.o mtt.o queue.o \
	device.o limits.o netdev.o stats.o restrack.o context.o pd.o mr.o mw.o cq.o \
	srq.o qp.o qp_state.o transitions.o wqe.o post.o poll.o flush.o roce.o \
	iwarp_cm.o iwarp_handover.o iwarp_port.o iwarp_socket.o mpa.o trace.o \
	cq_events.o methods.o multicast.o overrun.o qp_attr.o quarantine.o

CFLAGS_trace.o := -I$(src)
