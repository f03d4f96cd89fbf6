// Reads a log of the demo robot with Foxglove's own libraries: by its index, as a stream, and message by message.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { McapIndexedReader, McapStreamReader } from "@mcap/core";
import rosmsg from "@foxglove/rosmsg";
import serialization from "@foxglove/rosmsg2-serialization";

const [path, ticksText] = process.argv.slice(2), file = readFileSync(path), expected = Number(ticksText);
const indexed = await McapIndexedReader.Initialize({
  readable: { size: async () => BigInt(file.length), read: async (at, n) => file.subarray(Number(at), Number(at + n)) },
});
const decoders = new Map([...indexed.schemasById].map(([id, schema]) => {
  assert.equal(schema.encoding, "ros2msg");
  const definitions = rosmsg.parse(new TextDecoder().decode(schema.data), { ros2: true });
  return [id, { reader: new serialization.MessageReader(definitions), writer: new serialization.MessageWriter(definitions) }];
}));

let ticks = 0, messages = 0, nanActions = 0, motorFaults = 0;
for await (const message of indexed.readMessages({ validateCrcs: true })) {
  const channel = indexed.channelsById.get(message.channelId), { reader, writer } = decoders.get(channel.schemaId);
  const m = reader.readMessage(message.data);
  assert.equal(writer.calculateByteSize(m), message.data.length, "the schema accounts for every byte");
  messages++;
  if (channel.topic !== "/tick") continue;
  assert.equal(m.index, BigInt(ticks++));
  assert.equal(message.logTime - indexed.statistics.messageStartTime, m.elapsed_ns);
  assert.ok(m.output.command.position.rl_calf_joint < -0.5);
  if (Number.isNaN(m.output.action[0])) nanActions++;
  if (m.output.fault.subject === "RR_thigh_joint") motorFaults++;
}
assert.deepEqual([ticks, BigInt(messages), nanActions, motorFaults], [expected, indexed.statistics.messageCount, 4, 1]);

const names = [];
for await (const attachment of indexed.readAttachments({ validateCrcs: true })) names.push(attachment.name);
assert.deepEqual(names, ["trot.json", "policies/0/policy.onnx", "end.json"]);

const stream = new McapStreamReader({ validateCrcs: true });
stream.append(file);
for (let record; (record = stream.nextRecord());) if (record.type === "Message") messages--;
assert.ok(stream.done() && messages === 0);
console.log(`${path}: Foxglove's readers decode all ${ticks} ticks`);
