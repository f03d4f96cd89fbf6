"""Stand up and walk forward until killed: python3 walk.py SOCKET"""

import json
import socket
import sys
import time

with socket.socket(socket.AF_UNIX) as robot, robot.makefile("rw") as lines:
    robot.connect(sys.argv[1])

    def ask(op: str, **fields: object) -> dict[str, object]:
        print(json.dumps({"op": op, **fields}), file=lines, flush=True)
        return dict(json.loads(lines.readline()))

    ask("stand")
    while ask("status")["mode"] != "stand":
        time.sleep(0.1)
    ask("walk")
    while ask("velocity", value=[0.4, 0, 0])["ok"]:
        time.sleep(0.1)  # after 0.5 s without a velocity, the robot stops
