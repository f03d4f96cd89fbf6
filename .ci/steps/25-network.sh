#!/usr/bin/env bash
# Tests of the network make namespaces of their own with `ip`. There they meet peers that they
# build on Cyclone DDS and Fast DDS, and Wireshark judges what was sent.
apt_install iproute2 gcc g++ cyclonedds-dev cyclonedds-tools libfastrtps-dev libfastcdr-dev tshark
