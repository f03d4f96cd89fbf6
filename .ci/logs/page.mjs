// Uses three reports in Chromium as a person would: with a mouse, with the keyboard alone, and on a phone.
// The folder has faults.html, with three faults; flawed.html, with a cause; and long.html, of over five minutes.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, folder] = process.argv.slice(2);
// An emulated GPU is slower than none.
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-software-rasterizer"] });
const DESK = { viewport: { width: 1280, height: 900 } };
const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

async function use(name, device, ...checks) {
  const page = await browser.newPage(device), problems = [];
  page.on("pageerror", error => problems.push(error.message));
  page.on("console", message => problems.push(message.text()));
  page.on("request", request => request.url().startsWith("file:") || problems.push(request.url()));
  // Each canvas keeps the texts that were last drawn on it, and their alignment.
  await page.addInitScript(() => {
    const prototype = CanvasRenderingContext2D.prototype, { fillText, scale } = prototype;
    prototype.scale = function (...args) {
      this.canvas.texts = [];
      scale.apply(this, args);
    };
    prototype.fillText = function (text, ...args) {
      this.canvas.texts.push([text, this.textAlign]);
      fillText.call(this, text, ...args);
    };
  });
  await page.goto(pathToFileURL(`${folder}/${name}.html`).href);
  for (const check of checks) await check(page);
  await page.close();
  assert.deepEqual(problems, []);
  console.log(`${name}.html at ${device.viewport.width} px: ${checks.map(check => check.name).join(", ")}`);
}

const picture = (page, selector) => page.locator(selector).first().evaluate(canvas => canvas.toDataURL());
const boxOf = (page, selector) => page.locator(selector).first().boundingBox();
const focused = page => page.evaluate(() => document.activeElement.id);

// The slots in view and under the cursor. Every chart must show that cursor.
async function shown(page) {
  const { strays, ...slots } = await page.evaluate(() => ({
    from: view.from, to: view.to, cursor: view.cursor,
    strays: [...document.querySelectorAll(".cursor")]
      .filter(cursor => cursor.offsetLeft < Axes.LEFT || cursor.offsetLeft > cursor.parentNode.clientWidth).length,
  }));
  assert.ok(slots.from <= slots.cursor && slots.cursor < slots.to && !strays, "the charts show the robot's time");
  return { ...slots, length: slots.to - slots.from };
}

async function inSight(page, selector) {
  const box = await boxOf(page, selector), bar = await boxOf(page, "nav");
  return box.y >= bar.y + bar.height - 1 && box.y + box.height <= page.viewportSize().height;
}

async function mouse(page) {
  assert.equal(await page.textContent("#mode"), "damping", "the page opens on the fault");
  assert.equal(await page.locator("#joints canvas").count(), 12);
  await page.locator("#beside").scrollIntoViewIfNeeded();
  const robot = await picture(page, "#skeleton"), whole = await picture(page, "#beside canvas");
  const plot = await boxOf(page, "#beside .plot"), before = await shown(page);

  await page.mouse.click(plot.x + 100, plot.y + 30, { button: "right" });
  assert.deepEqual(await shown(page), before, "a right click moves nothing");
  await page.mouse.click(plot.x + 100, plot.y + 30);
  assert.equal(await page.textContent("#mode"), "standing up");
  assert.notEqual(await picture(page, "#skeleton"), robot);

  await page.mouse.move(plot.x + 200, plot.y + 30);
  await page.mouse.down();
  await page.mouse.move(plot.x + 300, plot.y + 30);
  await page.mouse.up();
  const zoomed = await shown(page);
  assert.ok(zoomed.length < before.length / 5);

  const track = await boxOf(page, "#slider");
  await page.mouse.click(track.x + track.width * 0.8, track.y + 10);
  const moved = await shown(page);
  assert.ok(moved.from > zoomed.to && moved.length === zoomed.length, "the charts follow the timeline");
  await page.click("#play");
  await page.waitForFunction(slot => view.cursor !== slot, moved.cursor);
  await page.click("#play");
  assert.equal((await shown(page)).from, moved.from, "playing stays there");

  await page.click("#earlier");
  assert.equal((await shown(page)).from, moved.from - (moved.length >> 1));
  await page.click("#out");
  assert.equal((await shown(page)).length, 2 * moved.length);
  await page.click("#whole");
  assert.equal(await picture(page, "#beside canvas"), whole);
}

async function showFault(page) {
  await page.click("#play");
  const card = page.locator(".fault", { hasText: "2. tilt" });
  await card.locator("summary").click();
  await card.locator("button").click();
  assert.deepEqual([await page.textContent("#mode"), await page.textContent("#play")], ["damping", "Play"]);
  assert.match(await page.textContent("#beside"), /roll.* 1\.04.*Tilt/);
  for (const part of ["#skeleton", "#beside figure", "#beside figure:nth-child(2)"]) {
    assert.ok(await inSight(page, part), `${part} is in sight`);
  }
}

async function everyChart(page) {
  for (const tab of ["Speed", "Torque", "Action", "Position"]) {
    await page.getByRole("button", { name: tab, exact: true }).click();
    const texts = await page.locator(".plot canvas").evaluateAll(all => all.map(canvas => canvas.texts));
    for (const labels of texts) {
      for (const side of ["right", "center"]) {
        assert.ok(labels.filter(([, align]) => align === side).length > 1, `an axis has one label: ${labels}`);
      }
      assert.doesNotMatch(labels.join(" "), /-0(\.0+)?,|NaN/);
    }
  }
  assert.doesNotMatch(await page.innerText("body"), /-0\.00\b|\(s\)|NaN s|undefined/);
  const health = await page.innerText("#health");
  assert.match(health, /Range clamps[^]*Torque clamps/, "neither kind of clamp can hide the other");
}

// WCAG asks for 4.5 to 1.
async function contrast(page) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const ratios = await page.evaluate(() => {
      const g = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
      const luminance = style => {
        Object.assign(g, { fillStyle: style }).fillRect(0, 0, 1, 1);
        const [red, green, blue] = [...g.getImageData(0, 0, 1, 1).data].map(v => v / 255)
          .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
      };
      const box = document.querySelector(".verdict");
      return ["good", "warning", "bad"].flatMap(level => ["h2", "p"].map(tag => {
        box.className = `verdict ${level}`;
        const ratio = luminance(getComputedStyle(box.querySelector(tag)).color)
          / luminance(getComputedStyle(box).backgroundColor);
        return Math.max(ratio, 1 / ratio);
      }));
    });
    assert.ok(Math.min(...ratios) >= 4.5, `the contrasts are ${ratios}`);
  }
}

async function keyboard(page) {
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return shown(page);
  };
  const tabTo = async id => {
    for (let i = 0; i < 20 && await focused(page) !== id; i++) await page.keyboard.press("Tab");
    assert.equal(await focused(page), id);
  };
  await tabTo("slider");
  const whole = await press("Home", "Shift+ArrowRight", "Shift+ArrowRight", "ArrowLeft");
  assert.equal(await page.getAttribute("#slider", "aria-valuetext"), "1.98 s");
  await press("End");
  assert.match(await page.textContent("#now"), /^\d+ min \d+\.\d\d s$/);

  const close = await press("+", "+", "+", "+", "+");
  assert.ok(close.length < whole.length / 30);
  const panned = await press("[", "[");
  assert.ok(Math.abs(panned.to - close.from) < 2 && panned.length === close.length);
  assert.equal((await press("PageDown")).cursor, panned.cursor - Math.ceil(close.length / 20));
  assert.equal((await press("-")).length, 2 * close.length);
  assert.match(await page.textContent("#range-command"), /^trot report long.mcap --from \d+s --to \d+s /);
  await page.keyboard.press("Space");
  assert.equal(await page.textContent("#play"), "Pause");
  await page.keyboard.press("Space");

  await tabTo("whole");
  assert.equal((await press("Enter")).length, whole.length);
  assert.equal(await focused(page), "whole");

  await tabTo("skeleton");
  const robot = await picture(page, "#skeleton");
  await press("ArrowLeft");
  assert.notEqual(await picture(page, "#skeleton"), robot);

  await page.locator(".events button").nth(2).focus();
  await press("Enter");
  assert.deepEqual([await focused(page), await page.textContent("#mode")], ["slider", "policy"]);
}

async function touch(page) {
  const screen = await page.context().newCDPSession(page), STEPS = 5;
  const swipe = async (selector, dx, dy) => {
    await page.evaluate(() => document.getElementById("player").scrollIntoView());
    const box = await boxOf(page, selector), top = await page.evaluate(() => scrollY);
    const send = (type, touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
    const at = k => [{ x: box.x + 120 + dx * k / STEPS, y: box.y + box.height / 2 + dy * k / STEPS }];
    await send("touchStart", at(0));
    for (let k = 1; k <= STEPS; k++) await send("touchMove", at(k));
    if (dy) await page.waitForFunction(y => scrollY !== y, top);
    // A finger that is cancelled leaves no fling behind.
    await send(dy ? "touchCancel" : "touchEnd", []);
  };
  const before = await shown(page), robot = await picture(page, "#skeleton");
  for (const selector of ["#beside .plot", "#slider", "#skeleton"]) await swipe(selector, 0, 100);
  assert.deepEqual(await shown(page), before, "scrolling only scrolls");
  assert.equal(await picture(page, "#skeleton"), robot);

  await swipe("#beside .plot", 100, 0);
  const zoomed = await shown(page);
  assert.ok(zoomed.length < before.length / 2, "a finger zooms");
  await page.locator("#beside .plot").first().tap({ position: { x: 60, y: 30 } });
  assert.ok((await shown(page)).cursor < zoomed.from + zoomed.length / 4, "a tap seeks");
  await swipe("#slider", 140, 0);
  assert.ok((await shown(page)).from > zoomed.from, "a finger drags the timeline");
}

async function fits(page) {
  const cut = await page.evaluate(() => {
    for (const details of document.querySelectorAll("details")) details.open = true;
    return [...document.querySelectorAll("html, .card, .tiles div, nav, figcaption, .keys")]
      .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.textContent.trim().slice(0, 60));
  });
  assert.deepEqual(cut, [], "nothing is cut off");
  assert.ok((await boxOf(page, "nav")).height < 90, "the bar has two rows at most");
  const heights = await page.evaluate(() => Array.from({ length: 20 }, (_, i) => {
    view.seek(data.first + (data.end - data.first) * i / 20);
    return document.body.offsetHeight;
  }));
  assert.equal(new Set(heights).size, 1, "the page does not jump as time moves");
}

async function narrow(page) {
  await page.setViewportSize(PHONE.viewport);
  await page.evaluate(() => new Promise(requestAnimationFrame));
}

async function evidence(page) {
  assert.match(await page.textContent(".verdict"), /Diagnosis: FL_calf_joint/);
  const inked = await page.locator(".evidence canvas").first().evaluate(canvas => {
    const { data: pixels } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return pixels.filter((red, i) => i % 4 === 0 && Math.abs(red - pixels[i + 2]) > 100).length / canvas.width;
  });
  assert.ok(inked > 1, "the evidence has coloured lines");
  await page.click(".cause button");
  assert.match(await page.textContent("#beside"), /FL_calf_joint torque/);
}

await use("faults", DESK, mouse, showFault, everyChart, contrast);
await use("faults", PHONE, touch, showFault, fits);
await use("long", DESK, keyboard, narrow, fits);
await use("flawed", PHONE, evidence, everyChart, fits);
await browser.close();
