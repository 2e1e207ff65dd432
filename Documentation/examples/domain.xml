<!-- SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause -->
<!--
  What a libvirt domain needs for adapter "a" of the unit ternd@libvirt-qemu.
  Add the namespace, memoryBacking and commandline to your own q35 domain.
  libvirt has no elements for these two sockets, so AppArmor or SELinux must be
  told to let QEMU open them. The slots are any that the domain leaves free.
-->
<domain type="kvm" xmlns:qemu="http://libvirt.org/schemas/domain/qemu/1.0">
  <name>rdma-a</name>
  <memory unit="GiB">2</memory>
  <os>
    <type arch="x86_64" machine="q35">hvm</type>
  </os>
  <memoryBacking>
    <source type="memfd"/>
    <access mode="shared"/>
  </memoryBacking>
  <qemu:commandline>
    <qemu:arg value="-netdev"/>
    <qemu:arg value="stream,id=rdma,server=off,addr.type=unix,addr.path=/run/ternd-libvirt-qemu/a.net"/>
    <qemu:arg value="-device"/>
    <qemu:arg value='{"driver": "virtio-net-pci", "netdev": "rdma", "mac": "52:54:00:00:00:01", "romfile": "", "bus": "pcie.0", "addr": "0x10"}'/>
    <qemu:arg value="-device"/>
    <qemu:arg value='{"driver": "vfio-user-pci", "socket": {"type": "unix", "path": "/run/ternd-libvirt-qemu/a.pci"}, "bus": "pcie.0", "addr": "0x11"}'/>
  </qemu:commandline>
</domain>
