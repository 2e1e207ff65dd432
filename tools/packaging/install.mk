# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Installing and packaging. The top-level Makefile includes this.

PREFIX ?= /usr/local
TRIPLET = $(shell $(CC) -print-multiarch)
# libibverbs looks only beside itself, whatever the prefix.
PROVIDER_FOLDER ?= $(if $(TRIPLET),/usr/lib/$(TRIPLET),/usr/lib64)/libibverbs
KSFT_INSTALL_PATH ?= $(PREFIX)/libexec/tern

TOP = $(DESTDIR)$(PREFIX)
KERNEL_RELEASE = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' '$(KDIR)/include/generated/utsrelease.h')
DKMS_FOLDER = $(DESTDIR)/usr/src/tern-$(VERSION_NUMBER)
KSFT_FOLDER = $(DESTDIR)$(KSFT_INSTALL_PATH)
DRIVER_SOURCES := Kbuild compat drivers include
LAB_SOURCES := $(DRIVER_SOURCES) Makefile VERSION tools/lab tools/provider tools/ternd
COMPLETIONS := share/bash-completion/completions
# What acts on this system must not run for a staging folder.
LIVE = $(if $(DESTDIR),@:,)

.PHONY: install uninstall deb rpm \
	$(addprefix install-,driver dkms driver-tools provider ternd lab selftests)

# $(call put,MODE,FILE,TARGET) also fills in the settings that FILE names.
put = mkdir -p '$(dir $(3))' && rm -f '$(3)' && \
	sed 's|@VERSION@|$(VERSION_NUMBER)|; s|@PREFIX@|$(PREFIX)|' $(2) >'$(3)' && \
	chmod $(1) '$(3)'
put_manual = $(call put,644,Documentation/man/$(1),$(TOP)/share/man/man$(subst .,,$(suffix $(1)))/$(1))
put_completion = $(call put,644,tools/packaging/completion.bash,$(TOP)/$(COMPLETIONS)/$(1))
remove_tree = if [ -e '$(1)/tests' ]; then echo '$(1) is a checkout; choose another PREFIX.' >&2; \
	exit 1; fi; rm -rf '$(1)'
# $(call put_tree,NAMES,FOLDER) replaces the folder, so that no old file stays.
put_tree = $(call remove_tree,$(2)) && mkdir -p '$(2)' && \
	tar -c --exclude=__pycache__ --mode=u+w,go-w,a+rX $(1) | tar -xp --no-same-owner -C '$(2)'

install: ## install driver, ternd and lab, and the provider if RDMA_CORE is set; takes PREFIX and DESTDIR
install: install-driver install-ternd install-lab $(if $(RDMA_CORE),install-provider)

install-driver-tools:
	$(call put,755,tools/packaging/tern-driver,$(TOP)/sbin/tern-driver)
	$(call put,755,tools/packaging/tern-report,$(TOP)/bin/tern-report)
	$(call put_manual,tern-driver.8)
	$(call put_manual,tern-report.1)

install-driver: module install-driver-tools ## install the driver alone, for the kernel of KDIR
	install -D -m 644 -t '$(DESTDIR)/lib/modules/$(KERNEL_RELEASE)/updates' '$(BUILD)/tern.ko'
	$(LIVE) depmod '$(KERNEL_RELEASE)'
	$(LIVE) '$(TOP)/sbin/tern-driver' default

install-dkms: install-driver-tools
	$(call put_tree,$(DRIVER_SOURCES),$(DKMS_FOLDER))
	$(call put,644,tools/packaging/dkms.conf,$(DKMS_FOLDER)/dkms.conf)

install-provider: provider ## install the provider, and make libibverbs choose it
	install -D -m 644 -t '$(DESTDIR)$(PROVIDER_FOLDER)' '$(BUILD)'/provider/libtern-rdmav*.so
	$(call put,755,tools/provider/tern-provider,$(TOP)/sbin/tern-provider)
	$(call put_manual,tern-provider.8)
	$(LIVE) '$(TOP)/sbin/tern-provider' enable

install-ternd: ternd ## install ternd, ternctl and the systemd unit
	install -D -t '$(TOP)/bin' '$(BUILD)/ternd' '$(BUILD)/ternctl'
	$(call put,644,tools/packaging/ternd@.service,$(TOP)/lib/systemd/system/ternd@.service)
	$(call put_manual,ternd.1)
	$(call put_manual,ternctl.1)
	$(call put_completion,ternd)
	$(call put_completion,ternctl)

install-lab: ## install the lab as tern-lab; needs no compiler
	$(call put_tree,$(LAB_SOURCES),$(TOP)/share/tern)
	mkdir -p '$(TOP)/bin'
	ln -sf ../share/tern/tools/lab/lab '$(TOP)/bin/tern-lab'
	$(call put_manual,tern-lab.1)
	$(call put_completion,tern-lab)

install-selftests: selftests ## install the selftests, into kselftest's folder if KSFT_INSTALL_PATH names it
	$(call put_tree,-C '$(SELFTESTS)' .,$(KSFT_FOLDER)/tern)
	echo timeout=3600 >'$(KSFT_FOLDER)/tern/settings'
	touch '$(KSFT_FOLDER)/kselftest-list.txt'
	sed -i '/^tern:/d' '$(KSFT_FOLDER)/kselftest-list.txt'
	printf 'tern:%s\n' $(SELFTEST_NAMES) >>'$(KSFT_FOLDER)/kselftest-list.txt'

uninstall: ## remove whatever the install targets put there
	for module in '$(DESTDIR)'/lib/modules/*/updates/tern.ko; do \
		[ -e "$$module" ] && [ -e '$(TOP)/sbin/tern-driver' ] || continue; \
		rm "$$module" && rmdir --ignore-fail-on-non-empty "$${module%/*}" || exit; \
		release=$${module%/updates/*}; \
		$(if $(DESTDIR),:,depmod) "$${release##*/}"; \
	done
	$(LIVE) [ ! -e '$(TOP)/sbin/tern-driver' ] $(if $(DESTDIR),,|| '$(TOP)/sbin/tern-driver' forget)
	$(LIVE) [ ! -e '$(TOP)/sbin/tern-provider' ] $(if $(DESTDIR),,|| '$(TOP)/sbin/tern-provider' disable)
	[ ! -e '$(TOP)/sbin/tern-provider' ] || rm -f '$(DESTDIR)$(PROVIDER_FOLDER)'/libtern-rdmav*.so
	list='$(KSFT_FOLDER)/kselftest-list.txt'; [ ! -e "$$list" ] || \
		{ sed -i '/^tern:/d' "$$list" && { [ -s "$$list" ] || rm "$$list"; }; }
	$(call remove_tree,$(KSFT_FOLDER)/tern)
	$(call remove_tree,$(TOP)/share/tern)
	[ ! -d '$(TOP)/libexec/tern' ] || rmdir --ignore-fail-on-non-empty '$(TOP)/libexec/tern'
	rm -f $(foreach name,ternd ternctl tern-lab,'$(TOP)/$(COMPLETIONS)/$(name)') \
		$(foreach name,ternd ternctl tern-lab tern-report,'$(TOP)/bin/$(name)' '$(TOP)/share/man/man1/$(name).1') \
		$(foreach name,tern-driver tern-provider,'$(TOP)/sbin/$(name)' '$(TOP)/share/man/man8/$(name).8') \
		'$(TOP)/lib/systemd/system/ternd@.service'

PACKAGING := tools/lab/lab build --packages build-essential,debhelper,dh-dkms,lintian,rpm --

deb: ## build Debian packages into build/packages, in the lab's tool chain
	$(PACKAGING) tools/packaging/build-deb

rpm: ## build the DKMS driver as an RPM, likewise
	$(PACKAGING) tools/packaging/build-rpm
