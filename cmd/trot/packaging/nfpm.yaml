# `make dist` runs nfpm on this from the top of the checkout, once for each architecture.
name: trot
version: ${VERSION}
version_schema: none
arch: ${DEB_ARCH}
section: science
priority: optional
maintainer: The Trot authors
homepage: https://github.com/trotrt/trot
license: MIT
description: |-
  runtime for learned locomotion policies on quadrupeds
  Trot runs an ONNX policy at a fixed rate on a robot's onboard computer,
  behind safety rules, and records every tick for replay.
depends: [passwd]
umask: 0o022
contents:
  - {src: "${BINARY}", dst: /usr/bin/trot, expand: true, file_info: {mode: 0o755}}
  - {src: cmd/trot/packaging/trot.service, dst: /usr/lib/systemd/system/trot.service}
  - {src: cmd/trot/packaging/trot.default, dst: /etc/default/trot, type: config|noreplace}
  - {dst: /etc/trot, type: dir}
  - {src: cmd/trot/packaging/60-trot.rules, dst: /usr/lib/udev/rules.d/60-trot.rules}
  - {src: cmd/trot/packaging/completion.bash, dst: /usr/share/bash-completion/completions/trot}
  - {src: cmd/trot/packaging/completion.zsh, dst: /usr/share/zsh/vendor-completions/_trot}
  - {src: cmd/trot/packaging/completion.fish, dst: /usr/share/fish/vendor_completions.d/trot.fish}
  # As in the checkout, so that the manual's links and commands find the examples.
  - {src: README.md, dst: /usr/share/doc/trot/README.md}
  - {src: docs, dst: /usr/share/doc/trot/docs, type: tree}
  - {src: examples, dst: /usr/share/doc/trot/examples, type: tree}
  - {src: LICENSE, dst: /usr/share/doc/trot/copyright}
scripts:
  postinstall: cmd/trot/packaging/postinst
  preremove: cmd/trot/packaging/prerm
  postremove: cmd/trot/packaging/postrm
