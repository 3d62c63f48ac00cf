// Plays a participant, by touch, mouse or keys.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

/** Longer than the page's guard against bounces, and against double taps in one place. */
const [BOUNCE_MS, DOUBLE_TAP_MS] = [170, 620];
const KEYS = { yes: "y", no: "n", done: "Enter", continue: "Enter", back: "Backspace" };

export class Participant {
  #last = { time: 0, x: NaN };

  constructor(page, input = "mouse") {
    Object.assign(this, { page, input });
  }

  sees(screen) {
    return this.page.waitForSelector(`body[data-screen=${screen}]`, { state: "attached" });
  }

  seesPicture(position) {
    return this.page.waitForSelector(`body[data-position="${position}"] [data-choice=no]:enabled`);
  }

  async press(choice) {
    const box = await (await this.page.waitForSelector(`[data-choice=${choice}]:enabled`)).boundingBox();
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    const isNear = this.input !== "key" && Math.abs(x - this.#last.x) < 110;
    await sleep(Math.max(0, this.#last.time + (isNear ? DOUBLE_TAP_MS : BOUNCE_MS) - Date.now()));
    await (this.input === "key" ? this.page.keyboard.press(KEYS[choice]) : this.tap(x, y));
    this.#last = { time: Date.now(), x };
  }

  tap(x, y) {
    return this.input === "touch" ? this.page.touchscreen.tap(x, y) : this.page.mouse.click(x, y);
  }

  async goOnFrom(screen) {
    await this.sees(screen);
    await this.press("continue");
  }

  /** Where a picture pixel is on the screen, going by the canvas itself. */
  async onScreen(x, y) {
    const [box, width, height] = await this.page.$eval("canvas", (it) => [
      it.getBoundingClientRect().toJSON(),
      it.width,
      it.height,
    ]);
    return [box.x + (x / width) * box.width, box.y + (y / height) * box.height];
  }

  async point(x, y) {
    await this.page.waitForSelector("#overlay[tabindex]");
    await this.tap(...(await this.onScreen(x, y)));
  }

  async outline({ cx, cy, rx, ry }) {
    await this.page.waitForSelector("#overlay[tabindex]");
    const [from, to] = [await this.onScreen(cx - rx, cy - ry), await this.onScreen(cx + rx, cy + ry)];
    if (this.input !== "touch") return drag(this.page, from, to);
    const devtools = await this.page.context().newCDPSession(this.page);
    for (const [type, at] of [["touchStart", from], ["touchMove", to], ["touchEnd"]]) {
      await devtools.send("Input.dispatchTouchEvent", { type, touchPoints: at ? [{ x: at[0], y: at[1] }] : [] });
    }
  }

  /** Answers a clinical trial: a yes with these points, or a no if there are none. */
  async answer(position, ...points) {
    await this.seesPicture(position);
    if (points.length === 0) return this.press("no");
    await this.press("yes");
    for (const [x, y] of points) await this.point(x, y);
    await this.press("done");
  }
}

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 2 });
  await page.mouse.up();
}

/** The centre of each planted face. */
export function facesOf(item) {
  return item.regions.map(({ cx, cy }) => [cx, cy]);
}

export function assertWithinAPixel(actual, expected) {
  assert.equal(actual.length, expected.length);
  const isNear = actual.flat().every((value, index) => Math.abs(value - expected.flat()[index]) <= 1);
  assert.ok(isNear, `${JSON.stringify(actual)} is not ${JSON.stringify(expected)}`);
}
