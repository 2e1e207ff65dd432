// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Frames cross the uplink in bundles, which the host may change on the way. */
#include "host/bundle.h"
#include "scene.h"

static struct bundle bundle;
static struct ethernet_switch tap;
static struct switch_port uplink;

/* ASan would miss an overrun that stays within the structure. */
static void pass_on(void *context, const u8 *frame, size_t length)
{
	assert_true(frame >= bundle.bytes &&
		    frame + length <= bundle.bytes + bundle.length);
	switch_forward(&fabric.network.ethernet, &uplink, frame, length);
}

static void fill_bundle(bool changed)
{
	struct recorded_frame frame = frames[take(1) % ARRAY_SIZE(frames)];

	if (changed)
		mutate(frame.bytes, 64);
	bundle.frames = 0;
	for (int copies = take(1) + 1; copies; copies--)
		bundle_add(&bundle, frame.bytes, frame.length);
	bundle_seal(&bundle);
}

void step(void)
{
	u8 choice = take(1);
	unsigned int count;

	fabric.config.wire_only = fabric.config.protocol == TERN_PROTOCOL_ROCE;
	if (choice % 4 == 0) {
		record_frames();
		post_something(&scene.own, take(1));
		return;
	}
	fill_bundle(choice & 4);
	if (choice & 8) {
		mutate((u8 *)&bundle.header, sizeof(bundle.header));
		mutate(bundle.bytes, 64);
		bundle.length -= take(2) % (bundle.length + 1);
	}
	switch_init(&tap);
	tap.monitor = pass_on;
	count = bundle_forward(&bundle, &tap, &uplink);
	if (!(choice & 8))
		assert_int_equal(count, bundle.frames);
}
