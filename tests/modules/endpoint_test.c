// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Loading this module exercises two endpoints, and fails if they do. */
#include <linux/module.h>
#include <linux/prandom.h>

#include "endpoint.h"

#define MESSAGES 300
#define STRANDED 50 /* sent after the receiver has stopped lending buffers */
#define LONGEST 5000
#define PATIENCE (120 * HZ)

static char *device;
module_param(device, charp, 0);
MODULE_PARM_DESC(device, "the name of a RoCE device");
static u8 gid_index;
module_param(gid_index, byte, 0);
MODULE_PARM_DESC(gid_index, "which of its GIDs to use");
static ulong seed = 1;
module_param(seed, ulong, 0);
MODULE_PARM_DESC(seed, "of the first packet numbers");

static struct rnd_state psns;

struct side {
	struct endpoint *ep;
	struct endpoint_address address;
	unsigned int receives_lent, received, sent, cancelled;
	struct completion all_received, all_sent;
};

struct message {
	struct endpoint_buffer buffer;
	struct side *side;
	unsigned int number;
};

static atomic_t lent, wrong;
static int result = -ENODEV;

static u32 length_of(unsigned int number)
{
	return number * 131 % LONGEST + 1;
}

/* A buffer that came back twice would be freed twice, which KASAN reports. */
static void free_message(struct message *message)
{
	atomic_dec(&lent);
	kfree(message->buffer.data);
	kfree(message);
}

static void message_sent(struct endpoint_buffer *buffer, int status)
{
	struct message *message = container_of(buffer, struct message, buffer);
	struct side *side = message->side;

	if (status)
		side->cancelled++;
	else if (message->number != side->sent)
		atomic_inc(&wrong);
	else if (++side->sent == MESSAGES)
		complete(&side->all_sent);
	free_message(message);
}

static void message_received(struct endpoint_buffer *buffer, int status)
{
	struct message *message = container_of(buffer, struct message, buffer);
	struct side *side = message->side;

	if (status)
		side->cancelled++;
	else if (buffer->length != length_of(side->received) ||
		 memchr_inv(buffer->data, (u8)side->received, buffer->length))
		atomic_inc(&wrong);
	else if (++side->received == MESSAGES)
		complete(&side->all_received);
	free_message(message);
}

static struct message *new_message(struct side *side, u32 length)
{
	struct message *message = kzalloc_obj(*message);

	if (!message)
		return NULL;
	atomic_inc(&lent);
	message->side = side;
	message->buffer.length = length;
	message->buffer.data = kmalloc(length, GFP_KERNEL);
	if (message->buffer.data)
		return message;
	free_message(message);
	return NULL;
}

static struct endpoint_buffer *lend_buffer(void *context)
{
	struct message *message = new_message(context, LONGEST);

	if (!message)
		return NULL;
	message->buffer.done = message_received;
	message->side->receives_lent++;
	return &message->buffer;
}

static struct endpoint_buffer *lend_some_buffers(void *context)
{
	struct side *side = context;

	return side->receives_lent < MESSAGES ? lend_buffer(side) : NULL;
}

static int send_messages(struct side *side, unsigned int count)
{
	for (unsigned int number = 0; number < count; number++) {
		struct message *message = new_message(side, length_of(number));
		int err;

		if (!message)
			return -ENOMEM;
		message->number = number;
		message->buffer.done = message_sent;
		memset(message->buffer.data, number, message->buffer.length);
		err = endpoint_send(side->ep, &message->buffer);
		if (err) {
			free_message(message);
			return err;
		}
	}
	return 0;
}

static bool has_finished(struct side *side)
{
	return wait_for_completion_timeout(&side->all_received, PATIENCE) &&
	       wait_for_completion_timeout(&side->all_sent, PATIENCE);
}

static int converse(struct side *a, struct side *b)
{
	int err = endpoint_connect(a->ep, &b->address);

	if (!err)
		err = endpoint_connect(b->ep, &a->address);
	if (!err)
		err = send_messages(a, MESSAGES + STRANDED);
	if (!err)
		err = send_messages(b, MESSAGES);
	if (!err && !(has_finished(a) && has_finished(b)))
		err = -ETIMEDOUT;
	return err;
}

static int open_side(struct side *side, struct ib_device *ibdev,
		     const struct endpoint_ops *ops)
{
	init_completion(&side->all_received);
	init_completion(&side->all_sent);
	side->ep = endpoint_create(ibdev, gid_index, prandom_u32_state(&psns),
				   ops, side, &side->address);
	return PTR_ERR_OR_ZERO(side->ep);
}

/* a is torn down with posted sends, a backlog and posted receives. */
static int run(struct ib_device *ibdev)
{
	static const struct endpoint_ops generous = { lend_buffer };
	static const struct endpoint_ops sparing = { lend_some_buffers };
	static struct side a, b;
	int err;

	prandom_seed_state(&psns, seed);
	err = open_side(&a, ibdev, &generous);
	if (err)
		return err;
	err = open_side(&b, ibdev, &sparing);
	if (!err)
		err = converse(&a, &b);
	endpoint_destroy(a.ep);
	if (!IS_ERR(b.ep))
		endpoint_destroy(b.ep);

	pr_info("received %u and %u, cancelled %u and %u, wrong %d, not returned %d\n",
		a.received, b.received, a.cancelled, b.cancelled,
		atomic_read(&wrong), atomic_read(&lent));
	if (!err && (atomic_read(&wrong) || atomic_read(&lent) ||
		     a.cancelled != STRANDED + a.receives_lent - MESSAGES))
		err = -EBADMSG;
	return err;
}

/* The device cannot be removed while this runs. */
static int add_device(struct ib_device *ibdev)
{
	if (device && sysfs_streq(device, dev_name(&ibdev->dev)))
		result = run(ibdev);
	return -EOPNOTSUPP;
}

static struct ib_client client = { .name = KBUILD_MODNAME, .add = add_device };

static int __init endpoint_test_init(void)
{
	int err = ib_register_client(&client);

	if (err)
		return err;
	ib_unregister_client(&client);
	return result;
}

static void __exit endpoint_test_exit(void)
{
}

module_init(endpoint_test_init);
module_exit(endpoint_test_exit);

MODULE_DESCRIPTION("An in-kernel RC endpoint, and its test");
MODULE_LICENSE("Dual BSD/GPL");
