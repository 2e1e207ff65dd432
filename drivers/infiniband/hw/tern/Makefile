# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause

obj-$(CONFIG_INFINIBAND_TERN) += tern.o

# The objects are listed by layer, from the lowest to the highest.
tern-y := parameters.o trace.o ids.o ring.o mtt.o adapter.o cmdq.o eq.o failure.o format.o
tern-y += cmd.o queue.o quarantine.o
tern-y += context.o pd.o mr.o ah.o cq_events.o overrun.o qp_events.o poll.o cq.o
tern-y += wqe.o post.o flush.o qp_attr.o qp_state.o qp.o
tern-y += methods.o restrack.o stats.o
tern-y += transitions.o roce.o iwarp_qp.o
tern-y += mpa.o iwarp_socket.o iwarp_port.o iwarp_handover.o iwarp_conn.o
tern-y += iwarp_active.o iwarp_passive.o iwarp_cm.o iwarp.o
tern-y += gsi_packet.o gsi_memory.o gsi_ah.o gsi_queues.o gsi_socket.o gsi.o
tern-y += reserved_ports.o compat_ports.o compat_mode.o
tern-y += events.o watchdog.o netdev.o limits.o sysfs.o device.o instance.o main.o

tern-$(CONFIG_INFINIBAND_TERN_EXTENDED) += ext_caps.o ext_format.o ext_cmd.o \
	ext_cq.o ext_mr.o mw.o srq.o xrcd.o multicast.o iwarp_stream.o ext_device.o

CFLAGS_trace.o := -I$(src)
