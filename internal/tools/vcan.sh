#!/usr/bin/env bash
# Runs the real SocketCAN calls on vcan, in Debian's kernel under QEMU, for a machine whose own kernel has no CAN.
# It needs Debian on amd64, with qemu-system-x86, cpio and iproute2. The guest has no disk and no network device.
set -euo pipefail
cd "$(dirname "$0")/../.."
cache=${TROT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/trot-ci}/vcan
modules=(can can-raw can-dev vcan sch_plug)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The packages are unpacked, not installed.
fetch_guest() {
  local image patterns=('./boot/vmlinuz-*') module
  image=$(apt-cache depends linux-image-amd64 | awk '/Depends:/ { print $2; exit }')
  (cd "$work" && apt-get download -qq "$image" busybox-static)
  for module in "${modules[@]}"; do patterns+=("*/$module.ko*"); done
  mkdir "$work/unpacked"
  dpkg-deb --fsys-tarfile "$work"/linux-image-*.deb | tar -x -C "$work/unpacked" --wildcards "${patterns[@]}"
  dpkg-deb --fsys-tarfile "$work"/busybox-static*.deb | tar -x -C "$work/unpacked" --wildcards '*/bin/busybox'
  mkdir -p "$cache"
  find "$work/unpacked" -type f \( -name '*.ko*' -o -name busybox \) -exec cp {} "$cache" \;
  cp "$work"/unpacked/boot/vmlinuz-* "$cache/vmlinuz" # last, since it marks the cache as whole
}
[ -f "$cache/vmlinuz" ] || fetch_guest

root=$work/root
mkdir -p "$root"/{bin,dev,proc,tmp,trot/cmd/trot,trot/examples}
cp "$cache"/*.ko* "$root"
cp "$cache/busybox" "$root/bin"
for program in ip tc; do
  path=$(PATH=$PATH:/usr/sbin command -v $program)
  cp "$path" "$root/bin"
  ldd "$path" | grep -o '/[^ ]*' | xargs cp -L --parents -t "$root"
done
cp -r examples/robots "$root/trot/examples"
CGO_ENABLED=0 go test -c -ldflags '-s -w' -o "$root/bin/test" ./internal/runtime/hardware

# With echo=1, vcan confirms a frame only once it has left the queue, as a real controller does.
cat >"$root/init" <<INIT
#!/bin/busybox sh
export PATH=/bin
busybox mount -t proc proc /proc
busybox mount -t devtmpfs dev /dev
for module in ${modules[*]}; do
  busybox insmod /\$module.ko* \$([ \$module = vcan ] && echo echo=1)
done
cd /trot && /bin/test -test.v -test.run Vcan -vcan && echo "vcan passed on Linux \$(busybox uname -r)"
busybox poweroff -f
INIT
chmod +x "$root/init"
(cd "$root" && find . | cpio --quiet -o -H newc) >"$work/initrd"

timeout 600 qemu-system-x86_64 -accel tcg -m 256 -nic none -nodefaults -display none -no-reboot -serial stdio \
  -kernel "$cache/vmlinuz" -initrd "$work/initrd" -append 'console=ttyS0 quiet panic=-1' </dev/null |
  tee "$work/console"
grep -q '^vcan passed' "$work/console"
