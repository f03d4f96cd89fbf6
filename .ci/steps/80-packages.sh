#!/usr/bin/env bash
# Builds what is released, and tries it outside the checkout.
apt_install make file qemu-user systemd zsh fish shellcheck
# Each platform takes two minutes to compile, so a test in internal/houserules checks the types for macOS and Windows.
make -j2 dist LAPTOPS=
dist=$PWD/dist
shellcheck cmd/trot/packaging/{postinst,prerm,postrm}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
commit=$(git rev-parse HEAD)
cd "$work"

# says TEXT COMMAND... runs a command, which must succeed and print the text.
says() {
  local out
  out=$("${@:2}") && [[ $out == *"$1"* ]] && return
  echo "no '$1' from ${*:2}: $out" >&2
  return 1
}

(cd "$dist" && sha256sum --check --quiet SHA256SUMS && [ "$(wc -l <SHA256SUMS)" = 6 ])
# The robot's binary is smaller than ONNX Runtime's library alone.
[ "$(stat -c %s "$dist/trot-linux-arm64")" -lt 25000000 ]
for pair in arm64:arm64 arm:armhf amd64:amd64; do
  binary=$dist/trot-linux-${pair%:*} arch=${pair#*:}
  says "statically linked" file "$binary"
  says ", stripped" file "$binary"
  dpkg-deb --raw-extract "$dist"/trot_*_"$arch".deb "$arch"
  cmp "$binary" "$arch/usr/bin/trot"
  says "Architecture: $arch" cat "$arch/DEBIAN/control"
  says /etc/default/trot cat "$arch/DEBIAN/conffiles"
  ls "$arch"/usr/lib/udev/rules.d/60-trot.rules >/dev/null
  ls "$arch"/usr/share/doc/trot/{README.md,copyright,docs/{deployment.md,guides/go2.md,report.png}} >/dev/null
done

export PATH=$work/amd64/usr/bin:$PATH
says "$commit" trot version
says "in a trial walk" trot import amd64/usr/share/doc/trot/examples/run --robot go2 -o walk
says '"fell": false' qemu-aarch64 "$dist/trot-linux-arm64" run demo --robot demo --sim --duration 1s --json
says '"fell": false' qemu-arm "$dist/trot-linux-arm" run demo --robot demo --sim --duration 1s --json

# verify wants the program to exist, and exits 0 after a mere warning, such as for an unknown key.
sed "s|=/usr/bin/trot|=$work/amd64/usr/bin/trot|" amd64/usr/lib/systemd/system/trot.service >trot.service
systemd-analyze verify ./trot.service 2>&1 | tee complaints
[ "$(grep -c trot complaints)" = 0 ]

share=amd64/usr/share
says --robot bash -c ". $share/bash-completion/completions/trot; COMP_WORDS=(trot run --rob) COMP_CWORD=2; _trot; echo \$COMPREPLY"
says monitor fish --no-config -c "source $share/fish/vendor_completions.d/trot.fish; complete -C 'trot mon'"
says monitor:Watch zsh -fc "fpath=($share/zsh/vendor-completions); autoload _trot; _describe() { print -l \${(P)2} }; words=(trot mon) CURRENT=2; _trot"
