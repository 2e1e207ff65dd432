/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Tracepoints. Each names its adapter by PCI address. */
/* clang-format off */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM tern

#if !defined(TERN_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define TERN_TRACE_H

#include <linux/tracepoint.h>

#include "conn_states.h"
#include "tern.h"

#define TERN_NAMED_CODE(name, number) { number, #name },
#define TERN_TRACED_COMMANDS TERN_COMMANDS(TERN_NAMED_CODE)
#define TERN_TRACED_EVENTS TERN_EVENTS(TERN_NAMED_CODE)
#define TERN_TRACED_OPCODES TERN_OPCODES(TERN_NAMED_CODE)

#define TERN_TRACED_QP_STATES \
	ONE(IB_QPS_, RESET) ONE(IB_QPS_, INIT) ONE(IB_QPS_, RTR) \
	ONE(IB_QPS_, RTS) ONE(IB_QPS_, SQD) ONE(IB_QPS_, SQE) ONE(IB_QPS_, ERR)

#define TERN_TRACED_CONN_STATES \
	ONE(TERN_CONN_, NEW) ONE(TERN_CONN_, CONNECTING) \
	ONE(TERN_CONN_, AWAIT_REPLY) ONE(TERN_CONN_, AWAIT_REQUEST) \
	ONE(TERN_CONN_, AWAIT_DECISION) ONE(TERN_CONN_, ESTABLISHED) \
	ONE(TERN_CONN_, CLOSED)

/* First export the values to user space tools, then pair them with names. */
#undef ONE
#define ONE(prefix, name) TRACE_DEFINE_ENUM(prefix##name);
TERN_TRACED_QP_STATES
TERN_TRACED_CONN_STATES
#undef ONE
#define ONE(prefix, name) { prefix##name, #name },

#define TERN_PCI_NAME_SIZE sizeof("00000:00:00.0")
#define tern_show(value, names) __print_symbolic(value, names { -1, NULL })

TRACE_EVENT(tern_cmd,
	    TP_PROTO(struct tern_dev *dev, u32 code, u32 position,
		     const struct tern_cmd *cmd),
	    TP_ARGS(dev, code, position, cmd),
	    TP_STRUCT__entry(__array(char, dev, TERN_PCI_NAME_SIZE)
			     __field(u32, code)
			     __field(u32, position)
			     __array(u8, body, 16)),
	    TP_fast_assign(strscpy(__entry->dev, pci_name(dev->pdev));
			   __entry->code = code;
			   __entry->position = position;
			   memcpy(__entry->body, cmd->bytes, 16);),
	    TP_printk("%s %s position=%u body=%s", __entry->dev,
		      tern_show(__entry->code, TERN_TRACED_COMMANDS),
		      __entry->position, __print_hex_str(__entry->body, 16)));

TRACE_EVENT(tern_cmd_reply,
	    TP_PROTO(struct tern_dev *dev, u32 code, u32 position, u8 status,
		     u64 result),
	    TP_ARGS(dev, code, position, status, result),
	    TP_STRUCT__entry(__array(char, dev, TERN_PCI_NAME_SIZE)
			     __field(u32, code)
			     __field(u32, position)
			     __field(u8, status)
			     __field(u64, result)),
	    TP_fast_assign(strscpy(__entry->dev, pci_name(dev->pdev));
			   __entry->code = code;
			   __entry->position = position;
			   __entry->status = status;
			   __entry->result = result;),
	    TP_printk("%s %s position=%u status=%u result=%#llx", __entry->dev,
		      tern_show(__entry->code, TERN_TRACED_COMMANDS),
		      __entry->position, __entry->status, __entry->result));

TRACE_EVENT(tern_async_event,
	    TP_PROTO(struct tern_dev *dev, u32 type, u32 number),
	    TP_ARGS(dev, type, number),
	    TP_STRUCT__entry(__array(char, dev, TERN_PCI_NAME_SIZE)
			     __field(u32, type)
			     __field(u32, number)),
	    TP_fast_assign(strscpy(__entry->dev, pci_name(dev->pdev));
			   __entry->type = type;
			   __entry->number = number;),
	    TP_printk("%s %s number=%u", __entry->dev,
		      tern_show(__entry->type, TERN_TRACED_EVENTS), __entry->number));

TRACE_EVENT(tern_completion_event,
	    TP_PROTO(struct tern_dev *dev, u32 vector, u32 cqn),
	    TP_ARGS(dev, vector, cqn),
	    TP_STRUCT__entry(__array(char, dev, TERN_PCI_NAME_SIZE)
			     __field(u32, vector)
			     __field(u32, cqn)),
	    TP_fast_assign(strscpy(__entry->dev, pci_name(dev->pdev));
			   __entry->vector = vector;
			   __entry->cqn = cqn;),
	    TP_printk("%s vector=%u cqn=%u", __entry->dev, __entry->vector,
		      __entry->cqn));

TRACE_EVENT(tern_qp_state,
	    TP_PROTO(struct tern_dev *dev, u32 qpn, u32 from, u32 to),
	    TP_ARGS(dev, qpn, from, to),
	    TP_STRUCT__entry(__array(char, dev, TERN_PCI_NAME_SIZE)
			     __field(u32, qpn)
			     __field(u32, from)
			     __field(u32, to)),
	    TP_fast_assign(strscpy(__entry->dev, pci_name(dev->pdev));
			   __entry->qpn = qpn;
			   __entry->from = from;
			   __entry->to = to;),
	    TP_printk("%s qpn=%u %s -> %s", __entry->dev, __entry->qpn,
		      tern_show(__entry->from, TERN_TRACED_QP_STATES),
		      tern_show(__entry->to, TERN_TRACED_QP_STATES)));

TRACE_EVENT(tern_conn_state,
	    TP_PROTO(struct tern_dev *dev, u32 id, u32 qpn, u32 from, u32 to,
		     int reason),
	    TP_ARGS(dev, id, qpn, from, to, reason),
	    TP_STRUCT__entry(__array(char, dev, TERN_PCI_NAME_SIZE)
			     __field(u32, id)
			     __field(u32, qpn)
			     __field(u32, from)
			     __field(u32, to)
			     __field(int, reason)),
	    TP_fast_assign(strscpy(__entry->dev, pci_name(dev->pdev));
			   __entry->id = id;
			   __entry->qpn = qpn;
			   __entry->from = from;
			   __entry->to = to;
			   __entry->reason = reason;),
	    TP_printk("%s conn=%u qpn=%u %s -> %s reason=%d", __entry->dev,
		      __entry->id, __entry->qpn,
		      tern_show(__entry->from, TERN_TRACED_CONN_STATES),
		      tern_show(__entry->to, TERN_TRACED_CONN_STATES),
		      __entry->reason));

TRACE_EVENT(tern_post_send,
	    TP_PROTO(struct tern_dev *dev, u32 qpn, u16 counter,
		     const struct ib_send_wr *wr, const union tern_sqe *sqe),
	    TP_ARGS(dev, qpn, counter, wr, sqe),
	    TP_STRUCT__entry(__array(char, dev, TERN_PCI_NAME_SIZE)
			     __field(u32, qpn)
			     __field(u16, counter)
			     __field(u32, opcode)
			     __field(u32, flags)
			     __field(u8, sqe)),
	    TP_fast_assign(strscpy(__entry->dev, pci_name(dev->pdev));
			   __entry->qpn = qpn;
			   __entry->counter = counter;
			   __entry->opcode = wr->opcode;
			   __entry->flags = wr->send_flags;
			   __entry->sqe = le64_get_bits(sqe->header, TERN_SQE_OPCODE);),
	    TP_printk("%s qpn=%u counter=%u opcode=%u flags=%#x sqe=%s", __entry->dev,
		      __entry->qpn, __entry->counter, __entry->opcode,
		      __entry->flags, tern_show(__entry->sqe, TERN_TRACED_OPCODES)));

TRACE_EVENT(tern_post_recv,
	    TP_PROTO(struct tern_dev *dev, u32 qpn, u16 counter,
		     const struct ib_recv_wr *wr),
	    TP_ARGS(dev, qpn, counter, wr),
	    TP_STRUCT__entry(__array(char, dev, TERN_PCI_NAME_SIZE)
			     __field(u32, qpn)
			     __field(u16, counter)
			     __field(u32, length)),
	    TP_fast_assign(strscpy(__entry->dev, pci_name(dev->pdev));
			   __entry->qpn = qpn;
			   __entry->counter = counter;
			   __entry->length = wr->num_sge ? wr->sg_list->length : 0;),
	    TP_printk("%s qpn=%u counter=%u length=%u", __entry->dev,
		      __entry->qpn, __entry->counter, __entry->length));

TRACE_EVENT(tern_completion,
	    TP_PROTO(struct tern_dev *dev, u32 cqn, u16 counter, u32 header,
		     const struct ib_wc *wc),
	    TP_ARGS(dev, cqn, counter, header, wc),
	    TP_STRUCT__entry(__array(char, dev, TERN_PCI_NAME_SIZE)
			     __field(u32, cqn)
			     __field(u32, qpn)
			     __field(u16, counter)
			     __field(u32, opcode)
			     __field(u32, status)
			     __field(u32, length)
			     __field(u8, cqe)),
	    TP_fast_assign(strscpy(__entry->dev, pci_name(dev->pdev));
			   __entry->cqn = cqn;
			   __entry->qpn = wc->qp->qp_num;
			   __entry->counter = counter;
			   __entry->opcode = wc->opcode;
			   __entry->status = wc->status;
			   __entry->length = wc->byte_len;
			   __entry->cqe = FIELD_GET(TERN_CQE_OPCODE, header);),
	    TP_printk("%s cqn=%u qpn=%u counter=%u opcode=%u status=%u length=%u cqe=%s",
		      __entry->dev, __entry->cqn, __entry->qpn, __entry->counter,
		      __entry->opcode, __entry->status, __entry->length,
		      tern_show(__entry->cqe, TERN_TRACED_OPCODES)));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
