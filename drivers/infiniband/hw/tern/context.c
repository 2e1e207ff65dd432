// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* User contexts: what driver and provider agree on, and the doorbell pages. */
#define UVERBS_MODULE_NAME tern
#include <rdma/uverbs_named_ioctl.h>

#include "context.h"
#include "verbs.h"

/**
 * struct tern_mapping - A doorbell page that a program may map.
 * @entry: ib_core's part
 * @bar_offset: where the page lies in the BAR
 */
struct tern_mapping {
	struct rdma_user_mmap_entry entry;
	u64 bar_offset;
};

static struct tern_mapping *to_tern_mapping(struct rdma_user_mmap_entry *entry)
{
	return container_of(entry, struct tern_mapping, entry);
}

/* A process must get neither the registers nor the kernel's doorbells. */
static bool tern_may_map(struct tern_dev *dev, u64 offset)
{
	static const u32 reserved[] = { 0, TERN_DB_SQ_KERNEL, TERN_DB_RQ_SPACE,
					TERN_DB_CQ_SPACE };

	for (int i = 0; i < ARRAY_SIZE(reserved); i++)
		if (offset ==
		    PAGE_ALIGN_DOWN(tern_kernel_doorbell(dev, reserved[i])))
			return false;
	return offset + PAGE_SIZE <= pci_resource_len(dev->pdev, TERN_BAR_REGS);
}

static int tern_alloc_doorbells(struct tern_dev *dev,
				struct tern_db_pages *pages, u64 *offsets)
{
	int err = tern_cmd_alloc_db(dev, pages);

	if (err)
		return err == -EIO ? -ENOMEM : err;
	/* The adapter is known to work only if the RQ and CQ pages are swapped. */
	offsets[TERN_SQ_DOORBELL] = (u64)pages->sq << PAGE_SHIFT;
	offsets[TERN_RQ_DOORBELL] = (u64)pages->cq << PAGE_SHIFT;
	offsets[TERN_CQ_DOORBELL] = (u64)pages->rq << PAGE_SHIFT;
	for (int i = 0; i <= TERN_CQ_DOORBELL; i++) {
		if (!tern_may_map(dev, offsets[i])) {
			tern_count(dev, TERN_BAD_COMMAND_REPLIES);
			tern_cmd_free_db(dev, pages);
			return -EPROTO;
		}
	}
	return 0;
}

/* Whoever has these pages can ring every queue of the adapter. */
static int tern_shared_doorbells(u64 *offsets)
{
	if (!IS_ALIGNED(TERN_DB_SQ_SPACE, PAGE_SIZE))
		return -EOPNOTSUPP;
	if (!capable(CAP_SYS_RAWIO))
		return -EPERM;
	offsets[TERN_SQ_DOORBELL] = TERN_DB_SQ_SPACE;
	offsets[TERN_RQ_DOORBELL] = TERN_DB_RQ_SPACE;
	offsets[TERN_CQ_DOORBELL] = TERN_DB_CQ_SPACE;
	return 0;
}

static int tern_insert_mapping(struct tern_context *context,
			       enum tern_doorbell doorbell, const u64 *offsets,
			       u64 *mmap_offset)
{
	struct tern_mapping *mapping = kzalloc_obj(*mapping);
	int err;

	if (!mapping)
		return -ENOMEM;
	mapping->bar_offset = offsets[doorbell];
	err = rdma_user_mmap_entry_insert(&context->ibcontext, &mapping->entry,
					  PAGE_SIZE);
	if (err) {
		kfree(mapping);
		return err;
	}
	context->mappings[doorbell] = &mapping->entry;
	*mmap_offset = rdma_user_mmap_get_offset(&mapping->entry);
	return 0;
}

/* By now no process has the pages mapped. */
static void tern_dealloc_ucontext(struct ib_ucontext *ibcontext)
{
	struct tern_context *context = to_tern_context(ibcontext);
	struct tern_dev *dev = to_tern_dev(ibcontext->device);

	for (int i = 0; i < ARRAY_SIZE(context->mappings); i++)
		rdma_user_mmap_entry_remove(context->mappings[i]);
	if (dev->caps.extended_db)
		tern_cmd_free_db(dev, &context->pages);
}

static int tern_negotiate(struct tern_dev *dev, struct ib_udata *udata,
			  struct tern_context_resp *resp)
{
	struct tern_context_req req = {};
	int err = udata->inlen ?
			  ib_copy_validate_udata_in(udata, req, features) :
			  0;

	if (err)
		return err;
	if (req.flags & ~TERN_CONTEXT_OWN_PROVIDER)
		return -EOPNOTSUPP;
	if (udata->outlen < offsetofend(struct tern_context_resp, cq_doorbell))
		return -EINVAL;
	resp->device_id = dev->pdev->device;
	if (req.flags) {
		resp->flags = req.flags |
			      (dev->caps.atomics ? TERN_CONTEXT_ATOMICS : 0);
		resp->features = req.features & dev->caps.features;
	} else {
		resp->sq_kind = TERN_SQ_KIND_SHARED;
	}
	return 0;
}

static int tern_alloc_ucontext(struct ib_ucontext *ibcontext,
			       struct ib_udata *udata)
{
	struct tern_context *context = to_tern_context(ibcontext);
	struct tern_dev *dev = to_tern_dev(ibcontext->device);
	struct tern_context_resp *resp = &context->negotiated;
	u64 offsets[ARRAY_SIZE(context->mappings)];
	int err;

	err = tern_negotiate(dev, udata, resp);
	if (err)
		return err;
	if (IS_ENABLED(CONFIG_INFINIBAND_TERN_EXTENDED))
		context->extensions = tern_decode_features(resp->features) &
				      dev->caps.extensions;
	if (dev->caps.extended_db)
		err = tern_alloc_doorbells(dev, &context->pages, offsets);
	else
		err = tern_shared_doorbells(offsets);
	if (err)
		return err;

	err = tern_insert_mapping(context, TERN_SQ_DOORBELL, offsets,
				  &resp->sq_doorbell);
	if (!err)
		err = tern_insert_mapping(context, TERN_RQ_DOORBELL, offsets,
					  &resp->rq_doorbell);
	if (!err)
		err = tern_insert_mapping(context, TERN_CQ_DOORBELL, offsets,
					  &resp->cq_doorbell);
	if (!err)
		err = ib_respond_udata(udata, *resp);
	if (err)
		tern_dealloc_ucontext(ibcontext);
	return err;
}

/* A process that imports the context needs the same response. */
static int tern_query_ucontext(struct ib_ucontext *ibcontext,
			       struct uverbs_attr_bundle *attrs)
{
	const struct tern_context *context = to_tern_context(ibcontext);

	return uverbs_copy_to_struct_or_zero(attrs,
					     TERN_ATTR_QUERY_CONTEXT_RESP,
					     &context->negotiated,
					     sizeof(context->negotiated));
}

#define TERN_CONTEXT_RESP UVERBS_ATTR_STRUCT(struct tern_context_resp, features)

ADD_UVERBS_ATTRIBUTES_SIMPLE(tern_query_context, UVERBS_OBJECT_DEVICE,
			     UVERBS_METHOD_QUERY_CONTEXT,
			     UVERBS_ATTR_PTR_OUT(TERN_ATTR_QUERY_CONTEXT_RESP,
						 TERN_CONTEXT_RESP,
						 UA_MANDATORY));

const struct uapi_definition tern_context_uapi[] = {
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_DEVICE, &tern_query_context), {}
};

static int tern_mmap(struct ib_ucontext *ibcontext, struct vm_area_struct *vma)
{
	struct pci_dev *pdev = to_tern_dev(ibcontext->device)->pdev;
	struct rdma_user_mmap_entry *entry;
	phys_addr_t page;
	int err;

	entry = rdma_user_mmap_entry_get(ibcontext, vma);
	if (!entry)
		return -EINVAL;
	page = pci_resource_start(pdev, TERN_BAR_REGS) +
	       to_tern_mapping(entry)->bar_offset;
	err = rdma_user_mmap_io(ibcontext, vma, PHYS_PFN(page), PAGE_SIZE,
				pgprot_device(vma->vm_page_prot), entry);
	rdma_user_mmap_entry_put(entry);
	return err;
}

static void tern_mmap_free(struct rdma_user_mmap_entry *entry)
{
	kfree(to_tern_mapping(entry));
}

/* This function being present lets ib_core remove the device under running programs. */
static void tern_disassociate_ucontext(struct ib_ucontext *ibcontext)
{
}

const struct ib_device_ops tern_context_ops = {
	.alloc_ucontext = tern_alloc_ucontext,
	.dealloc_ucontext = tern_dealloc_ucontext,
	.disassociate_ucontext = tern_disassociate_ucontext,
	.mmap = tern_mmap,
	.mmap_free = tern_mmap_free,
	.query_ucontext = tern_query_ucontext,

	INIT_RDMA_OBJ_SIZE(ib_ucontext, tern_context, ibcontext),
};
