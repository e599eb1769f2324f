#!/usr/bin/env bash
# Makes the shipped models, or those of the presets that are named. Run it after `npm run build`.
# An interrupted run takes up its sweep where it stopped.
set -euo pipefail
cd "$(dirname "$0")/.."

full=(comet-lake picasso phoenix h100-host)
quick=(skylake kaveri orin gem5-apu gem5-gpu fermi)
[ $# -gt 0 ] || set -- "${full[@]}" "${quick[@]}"

for chip; do
  flags=()
  [[ " ${quick[*]} " != *" $chip "* ]] || flags+=(--quick)
  # The manual sets the learners side by side on one chip.
  [[ $chip == comet-lake ]] || flags+=(--no-rivals)
  node dist/bin/cotune.js train --chip "$chip" "${flags[@]}" --out "models/$chip.json"
  # The manual's pipelines run on this chip, so it learns from all of them.
  [[ $chip != gem5-apu ]] || node dist/bin/cotune.js train --chip "$chip" --pipelines-only --out "models/$chip.json"
done
