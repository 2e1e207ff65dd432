// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Event queues and their interrupts. Each entry goes to the handler that the
 * queue was made with.
 */
#include <linux/interrupt.h>

#include "tern.h"

#define TERN_EQ_DEPTH 4096
/* An arm that leaves entries behind interrupts again. */
#define TERN_EQ_BUDGET 64

static int tern_eq_alloc(struct tern_dev *dev, struct tern_eq *eq, u8 vector,
			 u32 depth, u32 doorbell)
{
	eq->dev = dev;
	eq->vector = vector;
	spin_lock_init(&eq->lock);
	return tern_ring_alloc(dev, &eq->ring, depth, sizeof(struct tern_eqe),
			       doorbell);
}

static int tern_eq_irq(const struct tern_eq *eq)
{
	return pci_irq_vector(eq->dev->pdev, eq->vector);
}

static int tern_eq_request_irq(struct tern_eq *eq, irq_handler_t handler)
{
	snprintf(eq->name, sizeof(eq->name), "tern-%u@%s", eq->vector,
		 pci_name(eq->dev->pdev));
	return request_irq(tern_eq_irq(eq), handler, 0, eq->name, eq);
}

/**
 * tern_eq_quiesce() - Wait until no event that has been taken is being
 *	handled.
 * @eq: the event queue
 *
 * Context: process.
 */
void tern_eq_quiesce(struct tern_eq *eq)
{
	spin_lock_irq(&eq->lock);
	spin_unlock_irq(&eq->lock);
}

/* Returns the next entry, or NULL if the adapter has not written it. */
static const struct tern_eqe *tern_eq_peek(struct tern_eq *eq)
{
	const struct tern_eqe *eqe = tern_ring_entry(&eq->ring, eq->ci);
	bool owner = le32_to_cpu(READ_ONCE(eqe->header)) & TERN_EQE_OWNER;

	lockdep_assert_held(&eq->lock);
	if (owner != tern_owner_bit(eq->ci, eq->ring.depth))
		return NULL;
	/* The rest of the entry is valid only after its owner bit. */
	dma_rmb();
	return eqe;
}

static void tern_eq_drain(struct tern_eq *eq)
{
	guard(spinlock_irqsave)(&eq->lock);
	for (int i = 0; i < TERN_EQ_BUDGET; i++) {
		const struct tern_eqe *eqe = tern_eq_peek(eq);

		if (!eqe)
			break;
		eq->handle(eq, le32_to_cpu(READ_ONCE(eqe->header)),
			   le32_to_cpu(READ_ONCE(eqe->number)));
		eq->ci++;
	}
	tern_ring_doorbell(&eq->ring, TERN_DB_ARM | eq->ci);
}

static bool tern_eq_has_events(struct tern_eq *eq)
{
	guard(spinlock_irqsave)(&eq->lock);
	return tern_eq_peek(eq);
}

/**
 * tern_eq_catch_up() - Handle waiting events without waiting for the
 *	interrupt.
 * @eq: the event queue
 *
 * Context: process.
 */
void tern_eq_catch_up(struct tern_eq *eq)
{
	for (u32 handled = 0;
	     handled < eq->ring.depth && tern_eq_has_events(eq);
	     handled += TERN_EQ_BUDGET) {
		/* Handlers raise softirqs, which then run as after an interrupt. */
		local_bh_disable();
		tern_eq_drain(eq);
		local_bh_enable();
	}
}

static void tern_eq_poll(struct tern_eq *eq)
{
	if (!tern_eq_has_events(eq))
		return;
	tern_count(eq->dev, TERN_MISSED_INTERRUPTS);
	tern_eq_catch_up(eq);
}

/**
 * tern_eqs_poll() - Handle the events whose interrupt has not come, and
 *	count them.
 * @dev: the adapter
 *
 * Context: process.
 */
void tern_eqs_poll(struct tern_dev *dev)
{
	tern_eq_poll(&dev->cmd_eq);
	tern_eq_poll(&dev->aeq);
	for (unsigned int i = 0; i < dev->nr_ceqs; i++)
		tern_eq_poll(&dev->ceqs[i]);
}

static irqreturn_t tern_control_interrupt(int irq, void *data)
{
	struct tern_eq *cmd_eq = data;

	tern_eq_drain(cmd_eq);
	tern_eq_drain(&cmd_eq->dev->aeq);
	return IRQ_HANDLED;
}

static irqreturn_t tern_completion_interrupt(int irq, void *data)
{
	tern_eq_drain(data);
	return IRQ_HANDLED;
}

/**
 * tern_control_eqs_init() - Allocate the command EQ and the AEQ, on vector
 *	0.
 * @dev: the adapter
 * @command: handles the entries of the command EQ
 * @async: handles the entries of the AEQ
 *
 * Return: 0 or a negative errno.
 */
int tern_control_eqs_init(struct tern_dev *dev, tern_eq_handler *command,
			  tern_eq_handler *async)
{
	int err;

	dev->cmd_eq.handle = command;
	dev->aeq.handle = async;
	err = tern_eq_alloc(dev, &dev->cmd_eq, 0, TERN_CMDQ_COMMANDS,
			    TERN_REG_EQ_DB);
	if (err)
		return err;
	err = tern_eq_alloc(dev, &dev->aeq, 0, TERN_EQ_DEPTH, TERN_REG_AEQ_DB);
	if (err)
		goto free_cmd_eq;
	err = tern_eq_request_irq(&dev->cmd_eq, tern_control_interrupt);
	if (err)
		goto free_aeq;
	return 0;

free_aeq:
	tern_ring_free(dev, &dev->aeq.ring);
free_cmd_eq:
	tern_ring_free(dev, &dev->cmd_eq.ring);
	return err;
}

/**
 * tern_control_eqs_cleanup() - Free the command EQ, the AEQ and their
 *	interrupt.
 * @dev: the adapter, which has been stopped
 */
void tern_control_eqs_cleanup(struct tern_dev *dev)
{
	free_irq(tern_eq_irq(&dev->cmd_eq), &dev->cmd_eq);
	tern_ring_free(dev, &dev->aeq.ring);
	tern_ring_free(dev, &dev->cmd_eq.ring);
}

/**
 * tern_ceq_init() - Allocate a completion EQ and request its interrupt.
 * @dev: the adapter
 * @eq: is filled in; the adapter does not know it yet
 * @vector: its vector
 * @completion: handles its entries
 *
 * Return: 0 or a negative errno.
 */
int tern_ceq_init(struct tern_dev *dev, struct tern_eq *eq, u8 vector,
		  tern_eq_handler *completion)
{
	int err;

	eq->handle = completion;
	err = tern_eq_alloc(dev, eq, vector, TERN_EQ_DEPTH,
			    TERN_REG_EQ_DB + vector * sizeof(u64));
	if (err)
		return err;
	err = tern_eq_request_irq(eq, tern_completion_interrupt);
	if (err)
		tern_ring_free(dev, &eq->ring);
	return err;
}

/**
 * tern_ceq_cleanup() - Free a completion EQ and its interrupt.
 * @eq: an event queue that the adapter no longer uses
 */
void tern_ceq_cleanup(struct tern_eq *eq)
{
	free_irq(tern_eq_irq(eq), eq);
	tern_ring_free(eq->dev, &eq->ring);
}
