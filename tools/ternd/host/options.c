// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <err.h>
#include <getopt.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/adapter.h"
#include "host/hotplug.h"
#include "host/options.h"

#define EXIT_USAGE 2
#define USUAL_THREADS 4

static const char usage[] =
	"Usage: ternd [OPTION]...\n"
	"Serve software RDMA adapters to QEMU, and switch their Ethernet frames.\n"
	"\n"
	"  --adapter NAME=MAC  add an adapter, paired with the netdev that has\n"
	"                      this address; QEMU connects to the sockets\n"
	"                      NAME.pci (vfio-user) and NAME.net (stream).\n"
	"                      'ternctl add' adds one later\n"
	"  --dir DIR           where the sockets are made (default: .)\n"
	"  --impair SETTING    impair every link from the start; see ternctl\n"
	"  --level LEVEL       extended or base (default: extended)\n"
	"  --mode MODE         roce or iwarp (default: roce)\n"
	"  --mtu BYTES         a netdev's MTU until its driver reports one\n"
	"                      (default: 1500)\n"
	"  --offer NAME=VALUE  offer less. These are powers of two, and at most:\n"
	"                      blocks=128 (of 1024 QPs, 2048 CQs and 2048 MRs),\n"
	"                      gids=32, ahs=65536, cq-depth=1048576,\n"
	"                      rq-depth=32768, mr-size=274877906944, vectors=32.\n"
	"                      These are yes or no: atomics, multi-level-mtt,\n"
	"                      extended-doorbells, initialised (from the start)\n"
	"  --path PATH         direct, where that is possible, or wire\n"
	"                      (default: direct)\n"
	"  --pcap FILE         record the switch's frames\n"
	"  --threads COUNT     that share long copies, 1 to 8 (default: the cores\n"
	"                      that the guests leave over, up to 4)\n"
	"  --uplink TAP        join the switch to an existing TAP device\n"
	"  --help, --version\n"
	"\n"
	"ternd prints \"ready\" once it listens, and ends on SIGINT or SIGTERM.\n";

/* Return whether @text is the second of an option's two values. */
static bool is_second(const char *option, const char *first, const char *second,
		      const char *text)
{
	if (strcasecmp(text, first) != 0 && strcasecmp(text, second) != 0)
		errx(EXIT_USAGE, "--%s is %s or %s, not '%s'", option, first,
		     second, text);
	return !strcasecmp(text, second);
}

/* The manual calls the first mode RoCEv2. */
static enum tern_protocol parse_mode(const char *text)
{
	if (!strcasecmp(text, "rocev2") ||
	    !is_second("mode", "roce", "iwarp", text))
		return TERN_PROTOCOL_ROCE;
	return TERN_PROTOCOL_IWARP;
}

static u32 parse_number(const char *option, u32 least, u32 most,
			const char *text)
{
	char *end;
	unsigned long number = strtoul(text, &end, 10);

	if (*end || number < least || number > most)
		errx(EXIT_USAGE, "--%s is a number from %u to %u, not '%s'",
		     option, least, most, text);
	return number;
}

/* Each adapter's guest is taken to need a core. */
static unsigned int default_threads(const struct fabric *fabric)
{
	cpu_set_t cores = {};
	int spare;

	sched_getaffinity(0, sizeof(cores), &cores);
	spare = CPU_COUNT(&cores) - MAX((int)fabric->adapter_count, 2);
	return MIN(MAX(spare, 1), USUAL_THREADS);
}

static void take_option(struct options *options, struct fabric *fabric,
			int option)
{
	const char *expected;

	switch (option) {
	case 'a':
		expected = hotplug_add(fabric, NULL, optarg);
		if (expected)
			errx(EXIT_USAGE, "cannot add '%s': %s", optarg,
			     expected);
		break;
	case 'c':
		options->pcap = optarg;
		break;
	case 'd':
		options->dir = optarg;
		break;
	case 'i':
	case 'o':
		expected = option == 'o' ?
				   limits_set(&fabric->config.limits, optarg) :
				   impairment_set(&fabric->impairment, optarg);
		if (expected)
			errx(EXIT_USAGE, "'%s' should have %s", optarg,
			     expected);
		break;
	case 'l':
		fabric->config.extended =
			is_second("level", "base", "extended", optarg);
		break;
	case 'm':
		fabric->config.protocol = parse_mode(optarg);
		break;
	case 'p':
		fabric->config.wire_only =
			is_second("path", "direct", "wire", optarg);
		break;
	case 't':
		options->uplink = optarg;
		break;
	case 'u':
		fabric->config.mtu =
			parse_number("mtu", ETH_MIN_MTU, ETH_MAX_MTU, optarg);
		break;
	case 'j':
		options->threads =
			parse_number("threads", 1, COPIER_MAX_THREADS, optarg);
		break;
	case 'h':
		fputs(usage, stdout);
		exit(EXIT_SUCCESS);
	case 'V':
		puts("ternd " TERN_VERSION);
		exit(EXIT_SUCCESS);
	default:
		errx(EXIT_USAGE, "see 'ternd --help'");
	}
}

void options_parse(struct options *options, struct fabric *fabric, int argc,
		   char **argv)
{
	static const struct option known[] = {
		{ "adapter", required_argument, NULL, 'a' },
		{ "dir", required_argument, NULL, 'd' },
		{ "impair", required_argument, NULL, 'i' },
		{ "level", required_argument, NULL, 'l' },
		{ "mode", required_argument, NULL, 'm' },
		{ "mtu", required_argument, NULL, 'u' },
		{ "offer", required_argument, NULL, 'o' },
		{ "path", required_argument, NULL, 'p' },
		{ "pcap", required_argument, NULL, 'c' },
		{ "threads", required_argument, NULL, 'j' },
		{ "uplink", required_argument, NULL, 't' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{},
	};
	int option;

	*options = (struct options){ .dir = "." };
	while ((option = getopt_long(argc, argv, "hV", known, NULL)) != -1)
		take_option(options, fabric, option);
	if (optind < argc)
		errx(EXIT_USAGE, "'%s' is no option; see 'ternd --help'",
		     argv[optind]);
	if (fabric->config.wire_only &&
	    fabric->config.protocol != TERN_PROTOCOL_ROCE &&
	    !fabric->config.extended)
		errx(EXIT_USAGE,
		     "the base adapter has no wire path in iWARP mode");
	options->threads = options->threads ?: default_threads(fabric);
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		fabric->adapters[i]->node.port.link.impairment =
			fabric->impairment;
}
