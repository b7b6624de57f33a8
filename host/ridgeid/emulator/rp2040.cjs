// Runs an RP2040 in rp2040js, wired to the bench (bench.py) on standard input.
//   node rp2040.cjs <folder of rp2040js> <flash file>
//
// rp2040js has no ROM, so this file plays its part: it checks and starts the second stage, and
// supplies the flash routines. They refuse what a real part would not survive.
'use strict';
const crypto = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');

const [library, flashPath] = process.argv.slice(2);
const { BasePeripheral, ConsoleLogger, GPIOPinState, LogLevel, RP2040 } = require(
  path.join(library, 'dist', 'cjs'),
);

const PINS = { tx: 0, rx: 1, touch: 2, wipe: 3, miso: 16, select: 17, clock: 18, mosi: 19, reset: 20 };
const SPI_FUNCTION = 1, UART_FUNCTION = 2, MAX_SPI_HZ = 8e6;
const FLASH = 0x10000000, RAM = 0x20000000, STAGE2 = 0x20041f00, SSI_ENABLE = 0x18000008;
const PAGE = 256, SECTOR = 4096;
const ROM_ROUTINES = 0x100, BKPT = 0xbe00, BX_LR = 0x4770;
const UART_BURST = 16, CYCLES_PER_TICK = 64, TICKS_PER_LISTEN = 20000;

function check(condition, complaint) {
  if (!condition) throw new Error(complaint);
}

// ---- The bench

function tell(letter, number = 0, bytes = []) {
  const header = new Uint32Array([letter.charCodeAt(0), number, bytes.length]);
  fs.writeFileSync(0, Buffer.concat([Buffer.from(header.buffer), Buffer.from(bytes)]));
}

function receive(size) {
  const bytes = Buffer.alloc(size);
  for (let done = 0; done < size; ) {
    done += fs.readSync(0, bytes, done, size - done) || process.exit(0);
  }
  return bytes;
}

function ask(letter, number) {
  tell(letter, number);
  return receive(receive(4).readUInt32LE());
}

// ---- The ROM

const flashFile = fs.openSync(flashPath, 'r+');
const cutAt = ask('C').readUInt32LE();
let operations = 0;

// A cut leaves the operation's first half done.
function changeFlash(mcu, offset, size, newByte) {
  check(offset % size === 0 && offset < mcu.flash.length, 'a misplaced flash operation');
  check(!mcu.readUint32(SSI_ENABLE), 'a flash operation while the flash is mapped');
  const cut = ++operations === cutAt;
  for (let i = 0; i < (cut ? size / 2 : size); i++) mcu.flash[offset + i] = newByte(i);
  fs.writeSync(flashFile, mcu.flash, offset, size, offset);
  if (cut) process.exit(0);
}

function installRom(mcu) {
  const { registers } = mcu.core;
  const address = (index) => ROM_ROUTINES + 4 * index + 1;
  const routines = {
    lookup() {
      const code = String.fromCharCode(registers[1] & 0xff, registers[1] >> 8);
      check(code in routines, `no ROM routine ${code}`);
      registers[0] = address(Object.keys(routines).indexOf(code));
    },
    IF() {},
    FC() {},
    EX: () => mcu.writeUint32(SSI_ENABLE, 0),
    RE([offset, size]) {
      check(size === SECTOR, 'an erase that is not one sector');
      changeFlash(mcu, offset, size, () => 0xff);
    },
    RP([offset, source, size]) {
      check(size === PAGE && source >= RAM, 'a write that is not one page from RAM');
      changeFlash(mcu, offset, size, (i) => mcu.flash[offset + i] & mcu.readUint8(source + i));
    },
  };
  const bodies = Object.values(routines);
  bodies.forEach((_, index) => (mcu.bootrom[ROM_ROUTINES / 4 + index] = (BX_LR << 16) | BKPT | index));
  mcu.bootrom[0x18 / 4] = address(0);
  mcu.onBreak = (index) => {
    const { PC, LR } = mcu.core;
    if (PC >= FLASH) return mcu.core.exceptionEntry(3); // an undefined instruction: a hard fault
    check(index === 0 || LR >= RAM, 'a flash routine was called from the flash');
    bodies[index](registers);
  };
}

function startStage2(mcu) {
  let crc = ~0;
  for (const byte of mcu.flash.subarray(0, PAGE - 4)) {
    crc ^= byte << 24;
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0);
  }
  check(crc === mcu.flashView.getInt32(PAGE - 4, true), 'the second stage has a wrong CRC');
  mcu.sram.set(mcu.flash.subarray(0, PAGE), STAGE2 - RAM);
  mcu.core.SP = mcu.core.PC = STAGE2;
}

// ---- The board

class RingOscillator extends BasePeripheral {
  readUint32 = () => crypto.randomInt(2);
}

const routed = (mcu, names, wanted) => names.every((name) => mcu.gpio[PINS[name]].functionSelect === wanted);

// What a chip sends never depends on bytes after the first, so a transfer costs one question.
function wireSensor(mcu) {
  const [spi] = mcu.spi;
  let sent = [], coming;
  spi.onTransmit = (byte) => {
    check(mcu.gpio[PINS.select].value === GPIOPinState.Low, 'SPI without chip select');
    if (sent.push(byte) === 1) {
      check(routed(mcu, ['miso', 'mosi', 'clock'], SPI_FUNCTION), 'SPI on the wrong pins');
      check(spi.enabled && !spi.spiMode && spi.clockFrequency <= MAX_SPI_HZ, 'wrong SPI set-up');
      coming = ask('V', byte);
    }
    spi.completeTransmit(coming[sent.length - 2] ?? 0xff);
  };
  mcu.gpio[PINS.select].addListener(() => {
    if (sent.length) tell('U', 0, sent);
    sent = [];
  });
  for (const [letter, pin] of [['R', PINS.reset], ['T', PINS.touch]]) {
    mcu.gpio[pin].addListener((state) => tell(letter, Number(state !== GPIOPinState.Low)));
  }
}

// Bytes arrive at the rate that the UART is set to, whether or not the firmware keeps up.
class SerialLine {
  constructor(mcu) {
    this.mcu = mcu;
    [this.uart] = mcu.uart;
    this.incoming = Buffer.alloc(0);
    this.outgoing = [];
    this.uart.onByte = (byte) => this.outgoing.push(byte);
    this.burst = mcu.clock.createAlarm(() => {
      this.incoming.subarray(0, UART_BURST).forEach((byte) => this.uart.feedByte(byte));
      this.carry(this.incoming.subarray(UART_BURST));
    });
  }

  carry(bytes) {
    this.incoming = bytes;
    if (bytes.length) this.burst.schedule((Math.min(bytes.length, UART_BURST) * 10e9) / this.uart.baudRate);
  }

  exchange(milliseconds) {
    if (this.outgoing.length) tell('W', 0, this.outgoing.splice(0));
    const ready = this.uart.enabled && routed(this.mcu, ['tx', 'rx'], UART_FUNCTION);
    if (ready && !this.incoming.length) this.carry(ask('L', milliseconds));
  }
}

// Runs until the watchdog restarts the part. Sleep takes real time; work takes its cycles.
function run() {
  const mcu = new RP2040();
  const { core, clock } = mcu;
  mcu.logger = new ConsoleLogger(LogLevel.Warn, true);
  mcu.peripherals[0x40060] = new RingOscillator(mcu, 'ROSC');
  let restart = false;
  mcu.peripherals[0x40058].onWatchdogTrigger = () => (restart = true);
  mcu.gpio[PINS.wipe].setInputValue(Boolean(ask('P')[0]));
  fs.readSync(flashFile, mcu.flash, 0, mcu.flash.length, 0);
  installRom(mcu);
  wireSensor(mcu);
  const line = new SerialLine(mcu);
  startStage2(mcu);

  while (!restart) {
    for (let tick = 0; tick < TICKS_PER_LISTEN && !core.waiting && !restart; tick++) {
      core.cycles = 0;
      while (core.cycles < CYCLES_PER_TICK && !core.waiting && !restart) core.executeInstruction();
      clock.tick((core.cycles * 1e9) / mcu.clkSys);
    }
    const asleep = core.waiting && !restart;
    const start = performance.now();
    const busyLine = line.incoming.length > 0;
    line.exchange(asleep ? Math.ceil(clock.nanosToNextAlarm / 1e6) : 0);
    if (asleep) {
      const slept = (performance.now() - start) * 1e6;
      clock.tick(busyLine ? clock.nanosToNextAlarm : slept);
    }
  }
}

for (;;) run();
