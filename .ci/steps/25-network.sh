#!/usr/bin/env bash
# Tests of the network make namespaces of their own with `ip`.
apt_install iproute2
