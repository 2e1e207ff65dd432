# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
Name:		tern-dkms
Version:	%{tern_version}
Release:	1
Summary:	RDMA driver for the Elastic RDMA adapter
License:	GPL-2.0-only OR BSD-3-Clause
BuildArch:	noarch
Requires:	dkms, gcc, make, kernel-devel

%description
tern is a verbs driver for the Elastic RDMA PCI adapter, in its iWARP and
RoCEv2 modes. DKMS builds it for each kernel.

%install
make -C "%{tern_source}" install-dkms PREFIX=/usr DESTDIR="%{buildroot}"
cd "%{tern_source}"
install -D -m 644 -t "%{buildroot}/usr/share/doc/%{name}" \
	CHANGELOG.md Documentation/installing.md LICENSES/*

# The choice comes first, so that tern never loads beside an erdma driver.
%post
/usr/sbin/tern-driver default
dkms add -m tern -v %{version} --rpm_safe_upgrade
dkms install -m tern -v %{version}

%preun
dkms remove -m tern -v %{version} --all --rpm_safe_upgrade || :
if [ "$1" = 0 ]; then
	/usr/sbin/tern-driver forget
fi

%files
/usr/src/tern-%{version}
/usr/bin/tern-report
/usr/sbin/tern-driver
/usr/share/man/man*/tern-*
%doc /usr/share/doc/%{name}
