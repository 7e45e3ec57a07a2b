package dev.isorun.tuning;

/** Something that RCCL looks up, or says, only once. */
enum Slot {
  PROTOCOL,
  THRESHOLD,
  RANGES_WARNING,
  NAME_WARNING
}
