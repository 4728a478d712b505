# The words from which `rtp pretrain --domain text` makes up practice tasks.
# A chore is [verb, state before, state after, what it is done to, other words for the verb].
chores:
  - [open, closed, open, openable, [open, open up]]
  - [close, open, closed, openable, [close, shut]]
  - [switch on, "off", "on", machines, [switch on, turn on, power up]]
  - [turn off, "on", "off", machines, [turn off, switch off, shut down]]
  - [start, idle, running, machines, [start, run]]
  - [stop, running, stopped, machines, [stop, halt]]
  - [charge, flat, charged, machines, [charge, recharge]]
  - [calibrate, uncalibrated, calibrated, machines, [calibrate]]
  - [fill, empty, full, vessels, [fill, fill up]]
  - [empty, full, empty, vessels, [empty, drain]]
  - [rinse, dusty, rinsed, vessels, [rinse, wash]]
  - [heat, cold, hot, vessels, [heat, warm up]]
  - [wipe, muddy, clean, things, [wipe, clean]]
  - [scan, not scanned, scanned, things, [scan]]
  - [weigh, not weighed, weighed, things, [weigh]]
  - [label, blank, labelled, things, [label, tag]]
  - [inspect, unchecked, checked, things, [inspect, check, examine]]
  - [pack, loose, packed, things, [pack, wrap]]
  - [paint, bare, painted, things, [paint]]
  - [press, up, pressed, controls, [press, push]]
  - [pull, up, down, controls, [pull]]
  - [water, dry, watered, plants, [water]]
# What must sometimes be done first: [verb, the state that it ends, the state that it brings].
obstacles:
  openable: [[unlock, locked, unlocked], [unlatch, latched, unlatched], [clear, blocked, free]]
  machines: [[plug in, unplugged, plugged in], [reset, faulted, ready], [repair, broken, mended]]
  vessels: [[uncover, covered, uncovered], [fetch, out of reach, within reach]]
  things: [[unpack, boxed, unboxed], [fetch, out of reach, within reach]]
  controls: [[uncover, covered, uncovered], [release, jammed, free]]
  plants: [[fetch, out of reach, within reach]]
nouns:
  openable: [gate, window, locker, valve, lid, shutter, safe, front door, back door, vent, tap,
    side panel, airlock, blind, mailbox, trunk, skylight, cage, garage door, cover]
  machines: [lamp, fan, pump, heater, printer, conveyor, motor, radio, centrifuge, camera, laser,
    compressor, projector, boiler, lathe, router, alarm, winch, sprinkler, generator]
  vessels: [tank, bucket, flask, barrel, beaker, tub, jug, canister, trough, basin, vat, urn]
  controls: [red button, green button, lever, pedal, handle, doorbell, left switch, right switch]
  plants: [fern, cactus, lawn, rose bush, hedge, orchid, seedling]
  things: [parcel, envelope, gear, bearing, circuit board, sample, brick, tile, candle, trophy,
    violin, kite, helmet, ticket, map, battery, cable, rope, ladder, doll, puzzle, globe, clock,
    compass, badge, stamp, coin, pebble, shell, feather, magnet, spring, pipe, plank, pallet,
    cartridge, syringe, bandage, tablet, antenna, whistle, drum, racket, paddle, marble, block,
    blue cube, small cone, long rod, old lantern, steel bracket, rubber duck, test tube, ring]
  rooms: [dock, lobby, office, workshop, store room, garden, cellar, ward, loading bay, studio,
    station A, station B, aisle 3, roof, canteen, charger]
  holders: [left tray, right tray, top rack, low rack, crate, hopper, cart, chute, white bin,
    black bin, yellow box, grey box, slot 1, slot 2, bay A, bay B, pouch, carousel]
  tools: [tongs, hook, scoop, suction cup, left arm, right arm, brush, claw, cloth, long pole]
manners:
  - [slowly, quickly]
  - [gently, firmly]
  - [softly, normally, hard]
  - [carefully, roughly]
  - [halfway, fully]
  - [once, twice]
  - [at low power, at high power]
  - [from above, from the side, from below]
idle: [wait, look around, look, do nothing, wave, beep, check the time, go home]
grasps: [pick up, pick, grab, take, lift, grasp, grip, get]
placings: [put, place, drop, store, leave, set]
trips: [go to, drive to, move to, navigate to, walk to]
