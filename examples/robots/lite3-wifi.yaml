# A Lite3 at the address that some have on their own Wi-Fi. On a cable, `--robot lite3 --network eth0` needs no file.
format: 1
base: lite3
hardware:
  lite3: {address: 192.168.2.1}
