// Uses a report of a run with a fault in Chromium, as a person would.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, path] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1280, height: 900 } }), problems = [];
page.on("pageerror", error => problems.push(error.message));
page.on("console", message => problems.push(message.text()));
page.on("request", request => request.url().startsWith("file:") || problems.push(request.url()));
await page.goto(pathToFileURL(path).href);

const picture = selector => page.locator(selector).first().evaluate(canvas => canvas.toDataURL());
assert.equal(await page.textContent("#mode"), "damping", "the page opens on the fault");
assert.equal(await page.locator("#positions canvas").count(), 12);
const fallen = await picture("#skeleton"), whole = await picture("#velocity canvas");

await page.locator("#scrubber").fill("50");
assert.deepEqual([await page.textContent("#now"), await page.textContent("#mode")], ["1.00 s", "standing up"]);
assert.notEqual(await picture("#skeleton"), fallen);

const box = await page.locator("#velocity .plot").first().boundingBox();
await page.mouse.move(box.x + 200, box.y + 30);
await page.mouse.down();
await page.mouse.move(box.x + 400, box.y + 30);
await page.mouse.up();
assert.notEqual(await picture("#velocity canvas"), whole);
await page.click("#whole");
assert.equal(await picture("#velocity canvas"), whole);

await page.click("#play");
const before = await page.textContent("#now");
await page.waitForFunction(text => document.getElementById("now").textContent !== text, before);
await page.click("#play");
await page.click(".fault button");
assert.equal(await page.textContent("#mode"), "damping");

await browser.close();
assert.deepEqual(problems, []);
console.log(`${path}: scrubs, zooms and plays in Chromium`);
