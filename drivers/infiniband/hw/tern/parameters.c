// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Declaring and checking the module parameters that concern all adapters. */
#include <linux/module.h>

#include <tern/cmd.h>

#include "parameters.h"

struct tern_parameters tern_parameters = {
	.reserve_ports_base = 30608,
	.default_cc = -1,
};

module_param_named(compat_mode, tern_parameters.compat_mode, bool, 0444);
MODULE_PARM_DESC(compat_mode, "present iWARP adapters as RoCEv2 devices");
module_param_named(reserve_ports_base, tern_parameters.reserve_ports_base,
		   ushort, 0444);
MODULE_PARM_DESC(reserve_ports_base,
		 "the first of compat mode's 16 TCP ports (default 30608)");
module_param_named(port_select_rule, tern_parameters.port_select_rule, uint,
		   0444);
MODULE_PARM_DESC(port_select_rule,
		 "choose compat mode's ports by addresses (0) or by QPNs (1)");
module_param_named(default_cc, tern_parameters.default_cc, int, 0444);
MODULE_PARM_DESC(default_cc,
		 "the congestion control (0 to 4), or -1 for the adapter's own");
module_param_named(legacy_mode, tern_parameters.legacy_mode, bool, 0444);
MODULE_PARM_DESC(legacy_mode, "turn the adapter's legacy mode on");

static int tern_check_value(const char *name, long value, long least, long most)
{
	if (value >= least && value <= most)
		return 0;
	pr_err(KBUILD_MODNAME ": %s must be from %ld to %ld\n", name, least,
	       most);
	return -EINVAL;
}

/**
 * tern_check_parameters() - Check the parameters' ranges, and log any fault.
 *
 * Return: 0 or -EINVAL.
 */
int tern_check_parameters(void)
{
	const struct tern_parameters *given = &tern_parameters;

	if (tern_check_value("reserve_ports_base", given->reserve_ports_base, 1,
			     U16_MAX + 1 - TERN_RESERVED_PORTS) ||
	    tern_check_value("port_select_rule", given->port_select_rule,
			     TERN_LEAD_BY_ADDRESS, TERN_LEAD_BY_QPN) ||
	    tern_check_value("default_cc", given->default_cc, -1,
			     TERN_MAX_CONGESTION))
		return -EINVAL;
	return 0;
}
