// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * These cases test the advertised atomics, page sizes, and lengths of MRs and
 * messages.
 */
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "advertised.h"

#define HUGE_PAGE (2 * MIB)
/* A process has 65,530 mappings by default, which must cover the longest MR. */
#define PIECE (8 * MIB)
#define QUICK_LENGTH (4096 * MIB)

static int try_atomic(enum ibv_wr_opcode opcode, uint64_t compare_add,
		      uint64_t swap)
{
	struct ibv_sge sge = sge_at(a, 0, sizeof(uint64_t));
	struct ibv_send_wr *bad, wr = request(opcode, &sge, b, 0);

	wr.wr.atomic.compare_add = compare_add;
	wr.wr.atomic.swap = swap;
	return ibv_post_send(a->qp, &wr, &bad);
}

void atomics(const void *data)
{
	uint64_t *target, *old;

	rig_connect(&rig, PAGE);
	if (device_limits().atomic_cap == IBV_ATOMIC_NONE) {
		/* The stock provider leaves the refusal to the adapter. */
		if (!try_atomic(IBV_WR_ATOMIC_FETCH_AND_ADD, 1, 0))
			expect_completion(a, IBV_WC_LOC_QP_OP_ERR);
		expect_memory(&rig);
		return;
	}
	target = (uint64_t *)b->memory;
	old = (uint64_t *)a->memory;
	*target = UINT32_MAX;
	EXPECT_EQ(try_atomic(IBV_WR_ATOMIC_FETCH_AND_ADD, 2, 0), 0);
	expect_completion(a, IBV_WC_SUCCESS);
	EXPECT(*old == UINT32_MAX && (*target)++ == UINT32_MAX + 2ULL);
	EXPECT_EQ(try_atomic(IBV_WR_ATOMIC_CMP_AND_SWP, UINT32_MAX + 3ULL, 7),
		  0);
	expect_completion(a, IBV_WC_SUCCESS);
	EXPECT(*old == UINT32_MAX + 3ULL && *target == 7);
}

/*
 * A program cannot name a page size. It can only rule out the larger ones, by
 * an address that differs from the real one by that size.
 */
void page_sizes(const void *data)
{
	uint64_t sizes = device_limits().page_size_cap;
	const size_t length = 2 * HUGE_PAGE;
	uint64_t start;

	rig_connect(&rig, length);
	start = (uintptr_t)b->memory + 5;
	for (uint64_t size = 1; size; size <<= 1) {
		struct ibv_mr *mr;

		if (!(sizes & size))
			continue;
		mr = ibv_reg_mr_iova(b->pd, b->memory + 5, length - 5,
				     start + size, ALL_ACCESS);
		EXPECT(mr);
		expect_read(start + size, mr->rkey, 5, length - 5);
		EXPECT_EQ(ibv_dereg_mr(mr), 0);
	}
	EXPECT_REFUSED(ibv_reg_mr_iova(b->pd, b->memory + 5, length - 5,
				       start + (sizes & -sizes) / 2,
				       ALL_ACCESS),
		       EINVAL);
}

/*
 * Map a long range that takes little memory. All its pieces are the same pages,
 * except the piece that has byte @length - 1. A transfer that ends early
 * therefore shows in that piece.
 */
static unsigned char *long_memory(size_t length, int memfd_flags)
{
	size_t last = (length - 1) / PIECE * PIECE, size = last + 2 * PIECE;
	unsigned char *memory =
		mmap(NULL, size + HUGE_PAGE, PROT_NONE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	int fd = memfd_create("pieces", memfd_flags);
	struct rlimit locked;

	getrlimit(RLIMIT_MEMLOCK, &locked);
	if (geteuid() && locked.rlim_cur < 2 * size)
		skip("the limit on locked memory is too low");
	EXPECT(memory != MAP_FAILED && !ftruncate(fd, 2 * PIECE));
	memory += -(uintptr_t)memory % HUGE_PAGE;
	for (size_t offset = 0; offset < size; offset += PIECE)
		if (mmap(memory + offset, PIECE, PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_FIXED, fd,
			 offset == last ? PIECE : 0) == MAP_FAILED) {
			EXPECT(memfd_flags & MFD_HUGETLB);
			skip("eight huge pages are not available");
		}
	return memory;
}

/* The MR starts in the last byte of a page, and so has the most pages. */
void largest_mr(const void *data)
{
	size_t length = device_limits().max_mr_size, beyond = 1;
	unsigned char *start;
	struct ibv_mr *mr;

	if (length > QUICK_LENGTH && !setting("TERN_FULL", 0))
		skip("so long an MR needs TERN_FULL=1");
	start = long_memory(length + PAGE - 1,
			    length > QUICK_LENGTH ? MFD_HUGETLB : 0) +
		PAGE - 1;
	rig_connect(&rig, PAGE);
	mr = ibv_reg_mr(b->pd, start, length, ALL_ACCESS);
	EXPECT(mr);
	for (int i = 0; i < 2; i++) {
		unsigned char *place = start + i * (length - PAGE / 2);

		memcpy(place, b->memory + i, PAGE / 2);
		expect_read((uintptr_t)place, mr->rkey, i, PAGE / 2);
	}
	post_read(0, (uintptr_t)start + length, mr->rkey, 1);
	expect_completion(a, IBV_WC_REM_ACCESS_ERR);
	/*
	 * Up to the adapter's next power of two, the limit depends on the
	 * pages.
	 */
	while (beyond < length)
		beyond *= 2;
	EXPECT_REFUSED(ibv_reg_mr(b->pd, start, beyond + 1, 0), EINVAL);
}

static struct ibv_mr *long_mr(struct end *end, size_t length)
{
	struct ibv_mr *mr = ibv_reg_mr(
		end->pd, long_memory(length, MFD_HUGETLB), length, ALL_ACCESS);

	EXPECT(mr);
	return mr;
}

void largest_message(const void *data)
{
	size_t most = advertised_port().max_msg_sz,
	       length = device_limits().max_mr_size, tail;
	struct ibv_send_wr *bad, wr;
	unsigned char *source;
	struct ibv_sge sges[2];
	struct ibv_mr *from, *to;

	if (!is_minimal() && !setting("TERN_FULL", 0))
		skip("so long a message needs TERN_FULL=1");
	/* A message lands in one MR. */
	length = length < most ? length : most;
	tail = (length - 1) / PIECE * PIECE;
	rig_connect(&rig, PIECE + 1);
	from = long_mr(a, length);
	to = long_mr(b, length);
	source = from->addr;
	memcpy(source, a->memory, PIECE);
	memcpy(source + tail, a->memory + 1, PIECE);

	sges[0] = (struct ibv_sge){ (uintptr_t)source, length, from->lkey };
	wr = request(IBV_WR_RDMA_WRITE, sges, b, 0);
	wr.wr.rdma.remote_addr = (uintptr_t)to->addr;
	wr.wr.rdma.rkey = to->rkey;
	post(a, &wr);
	expect_completion(a, IBV_WC_SUCCESS);
	EXPECT(!memcmp(to->addr, a->memory, PIECE));
	EXPECT(!memcmp((char *)to->addr + tail, a->memory + 1, length - tail));

	sges[1] = (struct ibv_sge){ (uintptr_t)source, most + 1 - length,
				    from->lkey };
	wr.num_sge = 2;
	/* The stock provider leaves the refusal to the adapter. */
	if (!ibv_post_send(a->qp, &wr, &bad))
		expect_completion(a, IBV_WC_LOC_QP_OP_ERR);
}
