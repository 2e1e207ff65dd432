// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "host/hotplug.h"

#define NAME_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define BLANKS " \t\r\n"
#define MAC_DIGITS 12U

/* Twelve digits in groups of one size, or six groups of one or two. */
static bool parse_mac(const char *text, struct ether_addr *mac)
{
	size_t groups = 0, shortest = MAC_DIGITS, longest = 0;
	u64 parts[ETH_ALEN], value = 0;

	text += strspn(text, BLANKS);
	for (;; text++) {
		size_t digits = strspn(text, HEX_DIGITS);

		if (!digits || groups == ETH_ALEN)
			return false;
		parts[groups++] = strtoull(text, NULL, 16);
		shortest = MIN(shortest, digits);
		longest = MAX(longest, digits);
		text += digits;
		if (!text[strspn(text, BLANKS)])
			break;
		if (!strchr(":-. ", *text))
			return false;
	}
	if (longest * groups > MAC_DIGITS ||
	    (groups != ETH_ALEN && shortest * groups != MAC_DIGITS))
		return false;
	for (size_t i = 0; i < groups; i++)
		value = value << (4 * MAC_DIGITS / groups) | parts[i];
	for (int i = ETH_ALEN; i--; value >>= 8)
		mac->ether_addr_octet[i] = value;
	return true;
}

static bool is_unicast(const struct ether_addr *mac)
{
	return !(mac->ether_addr_octet[0] & 1) &&
	       memcmp(mac, &(struct ether_addr){}, sizeof(*mac)) != 0;
}

const char *hotplug_add(struct fabric *fabric, struct slots *slots,
			const char *text)
{
	size_t length = strspn(text, NAME_CHARACTERS);
	char name[ADAPTER_NAME_SIZE] = "";
	struct adapter *adapter;
	struct ether_addr mac;
	int error;

	if (!length || length >= sizeof(name) || text[length] != '=')
		return "it is not NAME=MAC, with a name of up to 63 letters, digits, '_' and '-'";
	memcpy(name, text, length);
	if (!strcasecmp(name, "all"))
		return "the name 'all' stands for every adapter";
	if (!parse_mac(text + length + 1, &mac) || !is_unicast(&mac))
		return "it needs a unicast address such as 52:54:00:12:34:56";
	if (port_find(&fabric->network, mac.ether_addr_octet))
		return "two adapters would have that address";
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		if (!strcasecmp(fabric->adapters[i]->name, name))
			return "two adapters would have that name";
	adapter = fabric_add(fabric, name, mac.ether_addr_octet);
	if (!adapter)
		return "there is no room for another adapter";
	error = slots ? slot_open(slots, adapter) : 0;
	if (error)
		fabric_remove(adapter);
	return error ? strerror(-error) : NULL;
}

const char *hotplug_remove(struct slots *slots, struct adapter *adapter)
{
	if (slots && !slot_close_if_idle(slots, adapter))
		return "a virtual machine is connected to it";
	fabric_remove(adapter);
	return NULL;
}
