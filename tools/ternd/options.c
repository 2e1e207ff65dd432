// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <err.h>
#include <getopt.h>
#include <netinet/ether.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapter.h"
#include "options.h"

#define EXIT_USAGE 2
#define NAME_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

static const char usage[] =
	"Usage: ternd [OPTION]... --adapter NAME=MAC...\n"
	"Serve software RDMA adapters to QEMU, and switch their Ethernet frames.\n"
	"\n"
	"  --adapter NAME=MAC  add an adapter, paired with the netdev that has\n"
	"                      this address; QEMU connects to the sockets\n"
	"                      NAME.pci (vfio-user) and NAME.net (stream)\n"
	"  --dir DIR           where the sockets are made (default: .)\n"
	"  --mode MODE         roce or iwarp (default: roce)\n"
	"  --mtu BYTES         a netdev's MTU until its driver reports one\n"
	"                      (default: 1500)\n"
	"  --help, --version\n"
	"\n"
	"ternd prints \"ready\" once it listens, and ends on SIGINT or SIGTERM.\n";

static void add_adapter(struct fabric *fabric, char *text)
{
	size_t name_length = strspn(text, NAME_CHARACTERS);
	const char *address = text + name_length + 1;
	struct ether_addr mac;

	if (!name_length || text[name_length] != '=')
		errx(EXIT_USAGE,
		     "'%s' is not NAME=MAC, with a name of letters, digits, '_' and '-'",
		     text);
	text[name_length] = '\0';
	if (strlen(address) != 3 * ETH_ALEN - 1 ||
	    !ether_aton_r(address, &mac) || mac.ether_addr_octet[0] & 1)
		errx(EXIT_USAGE,
		     "'%s' is not a unicast address such as 52:54:00:12:34:56",
		     address);
	if (fabric_find(fabric, mac.ether_addr_octet))
		errx(EXIT_USAGE, "two adapters have the address %s", address);
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		if (!strcmp(fabric->adapters[i]->name, text))
			errx(EXIT_USAGE, "two adapters have the name %s", text);
	if (!fabric_add(fabric, text, mac.ether_addr_octet))
		errx(EXIT_USAGE, "no room for more than %u adapters",
		     fabric->adapter_count);
}

static enum tern_protocol parse_mode(const char *text)
{
	if (!strcasecmp(text, "iwarp"))
		return TERN_PROTOCOL_IWARP;
	if (strcasecmp(text, "roce") != 0)
		errx(EXIT_USAGE, "--mode is roce or iwarp, not '%s'", text);
	return TERN_PROTOCOL_ROCE;
}

static u32 parse_mtu(const char *text)
{
	char *end;
	unsigned long mtu = strtoul(text, &end, 10);

	if (*end || mtu < ETH_MIN_MTU || mtu > ETH_MAX_MTU)
		errx(EXIT_USAGE, "--mtu is a number from %u to %u, not '%s'",
		     ETH_MIN_MTU, ETH_MAX_MTU, text);
	return mtu;
}

void options_parse(struct options *options, struct fabric *fabric, int argc,
		   char **argv)
{
	static const struct option known[] = {
		{ "adapter", required_argument, NULL, 'a' },
		{ "dir", required_argument, NULL, 'd' },
		{ "mode", required_argument, NULL, 'm' },
		{ "mtu", required_argument, NULL, 'u' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{},
	};
	int option;

	*options = (struct options){ .dir = "." };
	while ((option = getopt_long(argc, argv, "hV", known, NULL)) != -1) {
		switch (option) {
		case 'a':
			add_adapter(fabric, optarg);
			break;
		case 'd':
			options->dir = optarg;
			break;
		case 'm':
			fabric->protocol = parse_mode(optarg);
			break;
		case 'u':
			fabric->mtu = parse_mtu(optarg);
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
	if (optind < argc)
		errx(EXIT_USAGE, "'%s' is no option; see 'ternd --help'",
		     argv[optind]);
	if (!fabric->adapter_count)
		errx(EXIT_USAGE, "give at least one --adapter NAME=MAC");
}
