#!/bin/sh
# Written by dlnet-cfg: edit the intent, not this file.
# Gives this host's NICs their RoCE settings. It writes only what differs, and reads back what it wrote.
# With --check it writes nothing, and fails if anything differs. It waits DLNET_WAIT seconds (60) for a missing NIC.

# Maps are KEY:VALUE, as in dcb(8). What is empty or not listed stays as the NIC has it.
profile_1() {
  mtu=9000
  mtu_is_floor=''
  rdma_cm_tos=106
  pause_type='pfc enabled enabled'
  trust=dscp
  priorities='0:0-25,27-47,49-63 3:26 7:48'
  no_drop='0:off 1:off 2:off 3:on 4:off 5:off 6:off 7:off'
  services='0:10 3:90 7:strict'
  dcqcn=enabled
  dcqcn_parameters=cnp-dscp:48
  data_dscp=26
}

each_port() {
  port=eth0 bond='' vlan='' && profile_1 && "$1"
}

# shellcheck disable=SC1003,SC2016 # the values are text
set_job_environment() {
  set_variable NCCL_IB_TC 106 106
  set_variable UCX_IB_TRAFFIC_CLASS 106 106
}

set -u
export LC_ALL=C
umask 022
root=${DLNET_ROOT:-}
cd "$root/" || exit 1 # root may have no rights in a home folder on NFS

problem() {
  printf '%s\n' "${port:+$port: }$*" >&2
  failed=yes
}

# Succeeds if this pass is the one that writes.
may_write() {
  case $pass in
  apply) printf '%s\n' "$1" && wrote=yes ;;
  verify) problem "did not take: $1" && return 1 ;;
  *) problem "differs: $1" && return 1 ;;
  esac
}

run() {
  if may_write "$*"; then
    said=$("$@" 2>&1) || problem "$1 failed: $said"
  fi
}

# put FILE VALUE
put() {
  if may_write "echo $2 > $1"; then
    echo "$2" >"$1" || problem "$1 refuses $2"
  fi
}

# Sets $held to the first line of a file.
get() {
  held=''
  { read -r held || true; } 2>/dev/null <"$1" || { problem "cannot read $1" && return 1; }
}

# Whether two traffic classes carry one DSCP. The NIC sets the two ECN bits itself.
same_dscp() {
  for tos; do
    case $tos in
    0[xX] | 0[xX]*[!0-9a-fA-F]* | ?????????*) return 1 ;;
    0 | 0[xX]*) ;;
    '' | 0* | *[!0-9]*) return 1 ;;
    esac
  done
  [ $(($1 >> 2)) = $(($2 >> 2)) ]
}

# Sets $target to the name of the folder that a link leads to.
follow() {
  target=''
  cd -P "$1" 2>/dev/null || return 0
  target=${PWD##*/}
  cd "$OLDPWD" || exit 1
}

# Sets $net, $driver, $rdma and $pci for $port. The members of a bond may share one RDMA device.
resolve() {
  net=$root/sys/class/net/$port rdma='' pci=''
  follow "$net/device/driver"
  driver=$target
  for path in "$net"/device/infiniband/* "$net"/master/lower_*/device/infiniband/*; do
    [ -e "$path" ] || continue
    follow "${path%/infiniband/*}"
    rdma=${path##*/} pci=$target
    break
  done
}

# Sets $chain to the interfaces that the port's traffic passes, lowest first, or else sets $missing.
find_chain() {
  lower=${bond:-$port} chain="$bond $port"
  if [ -n "$bond" ] && follow "$net/master" && [ "$target" != "$bond" ]; then
    missing="it is not a member of $bond"
    return
  fi
  [ -n "$vlan" ] || return 0
  upper=$lower.$vlan
  [ -d "$root/sys/class/net/$upper" ] || upper=$(ip -d link show | awk -v lower="$lower:" -v id="$vlan" '
    /^[0-9]/ { split($2, name, "@") }
    $1 == "vlan" && $5 == id && name[2] == lower { print name[1]; exit }')
  [ -n "$upper" ] || missing="$lower has no interface for VLAN $vlan"
  chain="$chain $upper"
}

set_mtu() {
  [ -n "$mtu" ] || return 0
  least='' downwards=''
  for link in $chain; do
    get "$root/sys/class/net/$link/mtu" || return 0
    [ "${least:-$held}" -lt "$held" ] || least=$held
    downwards="$link $downwards"
  done
  # A VLAN never exceeds its parent, so it is raised last and lowered first.
  if [ "$least" -lt "$mtu" ]; then
    for link in $chain; do
      get "$root/sys/class/net/$link/mtu"
      [ "$held" -ge "$mtu" ] || run ip link set dev "$link" mtu "$mtu"
    done
  elif [ "$least" -gt "$mtu" ] && [ -z "$mtu_is_floor" ]; then
    for link in $downwards; do
      get "$root/sys/class/net/$link/mtu"
      [ "$held" -eq "$mtu" ] || run ip link set dev "$link" mtu "$mtu"
    done
  fi
}

set_rdma_cm_tos() {
  [ -n "$rdma_cm_tos" ] || return 0
  folder=$root/sys/kernel/config/rdma_cm/$rdma opened=''
  [ -d "${folder%/*}" ] || { [ "$rdma_cm_tos" -gt 3 ] || return 0; run modprobe rdma_cm; }
  # configfs shows a device's defaults only while its folder exists. They outlast it.
  [ -d "$folder" ] || { mkdir "$folder" 2>/dev/null && opened=yes; }
  file=$folder/ports/1/default_roce_tos
  if get "$file" && ! same_dscp "$held" "$rdma_cm_tos"; then
    put "$file" "$rdma_cm_tos"
  fi
  [ -z "$opened" ] || rmdir "$folder"
}

# holds NAME HELD WANTED
holds() {
  case $1 in
  NCCL_IB_TC | UCX_IB_TRAFFIC_CLASS) [ "$2" = "$3" ] || same_dscp "$2" "$3" ;;
  *) [ "$2" = "$3" ] ;;
  esac
}

# set_variable NAME VALUE QUOTED-VALUE
set_variable() {
  file=$root/etc/DLNET-job.env
  held=$(sed -n "s/\r$//; s/^\(export \)\?$1=//p" "$file" 2>/dev/null | tail -n 1)
  if ! holds "$1" "$held" "$3" && may_write "$1=$3 in $file"; then
    {
      grep -asv "^\(export \)\?$1=" "$file"
      [ -z "$3" ] || printf '%s=%s\n' "$1" "$3"
    } >"$file.new" && mv -f "$file.new" "$file"
  fi
  case $1 in NCCL_*) set_nccl_variable "$1" "$2" ;; esac
}

# NCCL takes the first line that sets a variable. No other line is touched.
set_nccl_variable() {
  file=$root/etc/nccl.conf
  held=$(sed -n "s/\r$//; /^$1=/{s///p;q}" "$file" 2>/dev/null)
  if holds "$1" "$held" "$2" || ! may_write "$1=$2 in $file"; then
    return
  fi
  line=$(printf '%s=%s\n' "$1" "$2" | sed 's/[\\&/]/\\&/g')
  if [ ! -s "$file" ]; then
    printf '%s=%s\n' "$1" "$2" >>"$file"
  elif grep -q "^$1=" "$file"; then
    sed -i --follow-symlinks "0,/^$1=.*/s//$line/" "$file"
  else
    sed -i --follow-symlinks "1i $line" "$file"
  fi
}

family_driver=ionic

# Sets $card from what `nicctl show dcqcn` says of the port's own RDMA device.
find_card() {
  card=''
  [ -n "$rdma" ] && [ -d "$net/device/infiniband/$rdma" ] || return 0
  card=$(nicctl show dcqcn --roce-device "$rdma" 2>/dev/null |
    awk -v rdma="$rdma" '$1 == "NIC" { card = $3 } $1 == "ROCE" && $NF == rdma { print card; exit }')
}

# field LABEL: its first value in $shown, in lower case.
field() {
  printf '%s\n' "$shown" | awk -F ' *: *' -v label="$1" '
    { sub(/^[ \t]+/, ""); sub(/[ \t]+$/, "") }
    $1 == label { print tolower($2); exit }'
}

# Sets $shown and $port_id, or fails.
read_card() {
  shown=$(nicctl show port --card "$card" 2>&1 && nicctl show qos --card "$card" 2>&1)
  port_id=$(printf '%s\n' "$shown" | awk '/^ *Port *:/ { sub(/^[^:]*:/, ""); print $1 }' | sort -u)
  case $port_id in
  '') problem "nicctl does not show its card: $shown" ;;
  *[!0-9a-fA-F-]*) problem 'its card has more than one port' ;;
  *)
    case $shown in
    *'Pause type'*'Classification type'*'==> priority'*'PFC priority bitmap'*'Scheduling'*) return 0 ;;
    *) problem "nicctl does not show all of its settings: $shown" ;;
    esac
    ;;
  esac
  return 1
}

# update WORDS OPTION...: without a selector, nicctl would change every card.
update() {
  words=$1
  shift
  # shellcheck disable=SC2086 # one or two words
  run nicctl update $words --port "$port_id" "$@"
}

# The port's own limit is lifted if it is in the way, and never lowered.
set_port_mtu() {
  [ -z "$mtu" ] || [ "$(field MTU)" -ge "$mtu" ] || update port --mtu 9216
}

# Under the pause type pfc, the two flags belong to PFC and are not link pause. Sets $does_pfc.
set_pause_type() {
  held="$(field 'Pause type') $(field 'RX pause') $(field 'TX pause')" wanted=$pause_type
  case "$wanted/$held" in
  'link disabled disabled/link '*) ;;
  /* | 'link disabled disabled/'*) wanted=$held ;;
  esac
  case $wanted in pfc*enabled*) does_pfc=yes ;; *) does_pfc='' ;; esac
  [ "$wanted" != "$held" ] || return 0
  # shellcheck disable=SC2086 # three words
  set -- $wanted
  update port --pause-type "$1" --rx-pause "${2%d}" --tx-pause "${3%d}"
  restart=yes
}

# The classes are few, so one is freed before another is taken.
set_no_drop() {
  [ -n "$does_pfc" ] || return 0
  held=$(field 'PFC priority bitmap')
  bitmap=$((0x0${held#0x}))
  for word in disable enable; do
    for entry in $no_drop; do
      case "$word ${entry#*:} $((bitmap >> ${entry%:*} & 1))" in
      'disable off 1' | 'enable on 0') update 'qos pfc' --priority "${entry%:*}" --no-drop "$word" && restart=yes ;;
      esac
    done
  done
}

# Runs an awk program with the card's map in `held`, the wanted one in `map`, and its scheduler in `share` and `rate`.
with_tables() {
  printf '%s\n' "$shown" | awk -v entries="$priorities" -v services="$services" -v fresh="$fresh" '
    function fill(table, list, priority,    items, ends, i, last, point) {
      for (i = split(list, items, /[ ,]+/); i; i--) {
        last = split(items[i], ends, "-")
        for (point = ends[1] + 0; last && point <= ends[last] + 0; point++) table[point] = priority + 0
      }
    }
    /==> priority/ && $2 == ":" { list = $0; sub(/^[^:]*: */, "", list); sub(/ *==>.*/, "", list); fill(held, list, $NF) }
    $1 ~ /^[0-7]$/ && NF == 4 { share[$1] = $3 + 0; rate[$1] = $4 + 0 }
    END {
      for (point in held) map[point] = fresh ? 0 : held[point]
      for (i = split(entries, entry, " "); i; i--) { split(entry[i], part, ":"); fill(map, part[2], part[1]) }
      for (point in map) used[map[point]] = 1
      '"$1"'
    }'
}

# The classification type comes before its map. Where the two maps need too many queues, what moves waits in priority 0.
set_map() {
  kind=$(field 'Classification type') fresh=''
  if [ -n "$trust" ] && [ "$trust" != "$kind" ]; then
    update qos --classification-type "$trust"
    [ "$pass" = apply ] && read_card && [ "$(field 'Classification type')" = "$trust" ] || return 1
    kind=$trust fresh=yes
  elif [ -z "$trust" ] && [ -n "$priorities" ] && [ "$kind" != dscp ]; then
    problem 'it classifies by PCP, which the intent keeps, so it takes no DSCP map'
    return 1
  fi
  moves=$(with_tables '
      for (point in held) both[held[point]] = both[map[point]] = both[0] = 1
      for (queue in both) count++
      for (point = 0; point in held; point++) if (map[point] != held[point]) {
        if (map[point] && count > 4) moved[0] = moved[0] "," point
        moved[map[point]] = moved[map[point]] "," point
      }
      for (queue = 0; queue < 8; queue++) if (queue in moved) print queue ":" substr(moved[queue], 2)')
  for move in $moves; do
    update "qos $kind-to-priority" "--$kind" "${move#*:}" --priority "${move%:*}"
  done
}

# A queue that is empty for a moment loses its turn, so the table follows every change of the map.
set_scheduling() {
  tables=$(with_tables '
      for (queue in used) before[queue] = (share[queue] += 0) ":" (rate[queue] += 0)
      for (i = split(services, entry, " "); i; i--) {
        split(entry[i], part, ":"); queue = part[1]
        if (part[2] == "strict") {
          if (share[queue] || !rate[queue]) rate[queue] = 10
          share[queue] = 0
        } else {
          if (!share[queue]) rate[queue] = 0
          if (part[2] != "shared") share[queue] = part[2] + 0
          else if (queue in used && !share[queue]) even = 1
        }
        if (part[2] != "shared" && !(queue in used)) print "idle:" queue
      }
      for (queue in used) sharing += share[queue] || !rate[queue]
      for (queue = 0; queue < 8; queue++) if (queue in used) {
        if (even && (share[queue] || !rate[queue])) share[queue] = int(100 / sharing) + (first++ ? 0 : 100 % sharing)
        if (before[queue] != share[queue] ":" rate[queue]) differs = 1
        if (!share[queue] && !rate[queue]) continue
        total += share[queue]; queues = queues "," queue; shares = shares "," share[queue]; rates = rates "," rate[queue]
        singly = singly queue ":" share[queue] ":" rate[queue] " "
      }
      if (total > 100) table = singly
      else if (queues) table = substr(queues, 2) ":" substr(shares, 2) ":" substr(rates, 2)
      if (differs || "'"${moves:+moved}"'") print table')
  for table in $tables; do
    rest=${table#*:}
    case $table in
    idle:*) problem "nothing maps to priority $rest, so the card cannot schedule it" ;;
    *) update 'qos scheduling' --priority "${table%%:*}" --dwrr "${rest%:*}" --rate-limit "${rest#*:}" ;;
    esac
  done
}

# Any update switches the profile on. A reboot switches it off.
set_dcqcn() {
  [ -n "$dcqcn$dcqcn_parameters" ] || return 0
  shown=$(nicctl show dcqcn --roce-device "$rdma" | awk '/DCQCN profile id/ { first = $NF == 1 } first')
  held=$(field Status)
  [ -n "$held" ] || { problem 'nicctl does not show its first DCQCN profile' && return; }
  set --
  for entry in $dcqcn_parameters; do
    case ${entry%:*} in
    ai-rate) label='Rate increase in AI phase' ;;
    hai-rate) label='Rate increase in HAI phase' ;;
    alpha-update-g) label='Alpha update G value' ;;
    alpha-update-interval) label='Alpha update interval' ;;
    initial-alpha-value) label='Initial alpha value' ;;
    rate-increase-byte-count) label='Rate increase byte count' ;;
    rate-increase-interval) label='Rate increase interval' ;;
    rate-increase-threshold) label='Rate increase threshold' ;;
    rate-reduce-monitor-period) label='Rate reduce monitor period' ;;
    token-bucket-size) label='Token bucket size' ;;
    cnp-dscp) label='DSCP value used for CNP' ;;
    esac
    [ "$(field "$label")" = "${entry#*:}" ] || set -- "$@" "--${entry%:*}" "${entry#*:}"
  done
  [ $# -gt 0 ] || [ "${dcqcn:-$held}" != "$held" ] || return 0
  [ "${dcqcn:-$held}" = enabled ] || set -- "$@" --disable
  run nicctl update dcqcn --roce-device "$rdma" --profile-id 1 "$@"
}

# A data DSCP overrides every job's, so one is corrected and never created.
set_data_dscp() {
  [ -n "$data_dscp" ] || return 0
  shown=$(nicctl show qos dscp-to-purpose --card "$card" 2>&1) || { problem "nicctl does not show its purposes: $shown" && return; }
  held=$(printf '%s\n' "$shown" | grep -iw data | grep -v bitmap | grep -ow '[0-9][0-9]*')
  case $held in
  '' | "$data_dscp") ;;
  *[!0-9]*) problem "cannot tell the DSCP of its data purpose: $shown" ;;
  *)
    update 'qos dscp-to-purpose' --dscp "$held" --purpose none
    update 'qos dscp-to-purpose' --dscp "$data_dscp" --purpose data
    ;;
  esac
}

# Only the RDMA device tells which card a port is on.
needs_rdma() {
  true
}

set_port() {
  find_card
  [ -n "$card" ] || { problem "nicctl shows no card with $rdma at $pci" && return; }
  read_card || return 0
  restart=''
  set_port_mtu
  set_mtu
  set_pause_type
  set_map && set_scheduling
  set_no_drop
  # PFC starts with the port. One that someone has shut down stays so.
  if [ -n "$restart" ] && [ "$pass" = apply ] && [ "$(field 'Admin state')" = up ]; then
    update port --admin-state up
  fi
  set_dcqcn
  set_rdma_cm_tos
  set_data_dscp
}

# Sets $missing to what the port still lacks. The RDMA device appears some time after the netdev.
inspect() {
  resolve
  missing=''
  if [ ! -d "$net" ]; then
    missing='there is no such interface'
  elif [ "${driver:-$family_driver}" != "$family_driver" ]; then
    missing="its driver is $driver, not $family_driver"
  elif [ -z "$rdma" ] && needs_rdma; then
    missing='it has no RDMA device'
  elif [ -n "$mtu" ]; then
    find_chain
  fi
}

await() {
  while inspect && [ -n "$missing" ] && [ "$patience" -gt 0 ]; do
    patience=$((patience - 1))
    sleep 1
  done
}

configure() {
  inspect
  if [ -n "$missing" ]; then
    problem "$missing"
  else
    set_port
  fi
}

case ${1:-} in
'') pass=apply patience=${DLNET_WAIT:-60} ;;
--check) pass=check patience=0 ;;
*) echo "usage: $0 [--check]" >&2 && exit 2 ;;
esac
failed='' wrote='' port=''
each_port await
each_port configure
if [ -n "$wrote" ]; then
  pass=verify wrote=''
  each_port configure
  pass=apply
fi

# Jobs are pointed at a class only once every NIC is ready for it.
port=''
if [ -z "$failed" ] || [ "$pass" = check ]; then
  set_job_environment
  [ -z "$wrote" ] || { pass=verify && set_job_environment; }
fi
[ -z "$failed" ]

# The checksum of the program and its unit, by which an audit tells an edit from another release: be5b0589ce23a6d8
