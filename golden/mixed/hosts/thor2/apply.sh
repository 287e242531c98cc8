#!/bin/sh
# Written by dlnet-cfg: edit the intent, not this file.
# Gives this host's NICs their RoCE settings. It writes only what differs, and reads back what it wrote.
# With --check it writes nothing, and fails if anything differs. It waits DLNET_WAIT seconds (60) for a missing NIC.

# Maps are KEY:VALUE, as in dcb(8). What is empty or not listed stays as the NIC has it.
profile_1() {
  mtu=9000
  mtu_is_floor=''
  pause='rx off tx off'
  dcbx=host
  trust=dscp
  dscp_prio='0:0 1:0 2:0 3:0 4:0 5:0 6:0 7:0 8:0 9:0 10:0 11:0 12:0 13:0 14:0 15:0 16:0 17:0 18:0 19:0 20:0 21:0 22:0 23:0 24:0 25:0 26:3 27:0 28:0 29:0 30:0 31:0 32:0 33:0 34:0 35:0 36:0 37:0 38:0 39:0 40:0 41:0 42:0 43:0 44:0 45:0 46:0 47:0 48:7 49:0 50:0 51:0 52:0 53:0 54:0 55:0 56:0 57:0 58:0 59:0 60:0 61:0 62:0 63:0'
  prio_tc='0:0 3:1 7:2'
  tc_tsa='0:ets 1:ets 2:strict'
  tc_bw='0:10 1:90'
  prio_pfc='0:off 1:off 2:off 3:on 4:off 5:off 6:off 7:off'
  rdma_cm_tos=106
  cnp_dscp=48
  congestion='cc_mode:cc_mode:1 ecn_enable:enable_cc:1 ecn_marking:tos_ecn:1 disable_prio_vlan_tx:disable_prio_vlan_tx:1'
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

# Says so once, and does not fail: only a person can mend it.
caution() {
  [ "$pass" = verify ] || printf '%s\n' "${port:+$port: }warning: $*" >&2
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

set_pause() {
  [ -n "$pause" ] || return 0
  held=$(ethtool -a "$port" | awk '$1 == "RX:" { rx = $2 } $1 == "TX:" { print "rx", rx, "tx", $2 }')
  # shellcheck disable=SC2086 # four words
  [ "$held" = "$pause" ] || run ethtool -A "$port" $pause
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

family_driver=bnxt_en

# Compares the output of dcb with the profile. Prints an obstacle if there is one, the entries to remove, ETS and PFC
# if either differs, and the entries to add. TC0 is for other traffic, TC1 for RoCE and TC2 for CNPs.
plan_tables() {
  awk -v trust="$trust" -v dscp_prio="$dscp_prio" -v prio_pfc="$prio_pfc" -v prio_tc="$prio_tc" -v tc_tsa="$tc_tsa" \
    -v tc_bw="$tc_bw" -v held_cnp="$1" -v cnp="${cnp_dscp:-$1}" '
    function load(text, map,    items, pair, count, i) {
      count = split(text, items, " ")
      for (i = 1; i <= count; i++) if (split(items[i], pair, ":") == 2) map[pair[1]] = pair[2]
    }
    function table(map,    i, text) { for (i = 0; i < 8; i++) text = text (i ? " " : "") i ":" map[i]; return text }
    function queues() { return table(tsa) "|" table(bw) "|" table(tc) "|" table(pfc) }
    function adds_up(    i, sum, count) {
      for (i = 0; i < 8; i++) if (tsa[i] == "ets") { if (!bw[i]) return 0; sum += bw[i]; count++ }
      return !count || sum == 100
    }
    # RoCE and CNPs have one priority each.
    function place(    asked, taken, i, lossless) {
      load(prio_pfc, pfc); load(prio_tc, asked)
      for (i = 0; i < 8; i++) if (i in asked) { taken[asked[i]] = 1; if (asked[i] == 1) roce = i "" }
      for (i = 0; i < 8; i++) {
        if (i in asked) tc[i] = asked[i]
        else if (tc[i] in taken && pfc[i] == "off") tc[i] = 0
        if (pfc[i] != "on") continue
        if (lossless != "" && lossless != tc[i]) obstacle = "it would have PFC in two traffic classes"
        lossless = tc[i] ""
      }
    }
    # With no shares asked for, those that the NIC has stay while they add up; otherwise they become equal.
    function schedule(    asked, shares, before, i, count, left) {
      before = table(tsa) table(bw)
      load(tc_tsa, asked); load(tc_bw, shares)
      for (i in asked) {
        if (asked[i] == "shared") tsa[i] = "ets"
        else { tsa[i] = asked[i]; bw[i] = shares[i] + 0 }
      }
      if (table(tsa) table(bw) == before || adds_up()) return
      if (tc_tsa ~ /ets/) { obstacle = "its ETS shares would not total 100%, with some for every class"; return }
      for (i = 0; i < 8; i++) count += tsa[i] == "ets"
      left = 100
      for (i = 7; i >= 0; i--) if (tsa[i] == "ets") { bw[i] = int(left / count--); left -= bw[i] }
    }
    # A DSCP needs no entry to reach priority 0 in TC0.
    function classify(    asked, d, p, entries, ours, kept) {
      load(dscp_prio, asked)
      for (d = 0; d < 64; d++) for (p = 0; p < 8; p++) {
        if (d in asked ? asked[d] == p && (p || tc[p] || (d ":" p) in old) : (d ":" p) in old) {
          new[d ":" p] = 1; entries++
          if (tc[p] == 1) { if (d in asked) ours++; else kept = d "" }
          if (tc[p] == 2 && d "" == cnp) last = d ":" p
        }
        if (((d ":" p) in old) != ((d ":" p) in new)) moved[d] = changed = 1
      }
      if (trust != "" && !entries) new["0:0"] = moved[0] = 1
      if (ours && kept != "") obstacle = "DSCP " kept ", which is kept, also leads to the RoCE class, which takes one"
    }
    function plan_entries(    d, p) {
      for (p = 0; p < 8 && roce != ""; p++) if (p != roce + 0 && ("4791:" p) in udp) stale_udp = stale_udp " 4791:" p
      if (roce != "" && !(("4791:" roce) in udp)) fresh_udp = "4791:" roce
      # The CNP entry has to be the last that was written.
      if (last != "" && (changed || stale_udp fresh_udp != "" || (held_cnp != "" && held_cnp != cnp))) moved[cnp] = 1
      if (!(cnp in moved)) last = ""
      for (d = 0; d < 64; d++) for (p = 0; p < 8 && d in moved; p++) {
        if ((d ":" p) in old) stale = stale " " d ":" p
        if ((d ":" p) in new && d ":" p != last) fresh = fresh " " d ":" p
      }
    }
    $1 == "host" { host = 1 }
    $1 == "dscp-prio" { for (i = 2; i <= NF; i++) old[$i] = 1 }
    $1 == "dgram-port-prio" { for (i = 2; i <= NF; i++) udp[$i] = 1 }
    $1 == "prio-pfc" { load($0, pfc) }
    $1 == "prio-tc" { load($0, tc) }
    $1 == "tc-tsa" { load($0, tsa) }
    $1 == "tc-bw" { load($0, bw) }
    END {
      if (!(7 in pfc && 7 in tc && 7 in tsa)) { print "its DCB tables cannot be read"; exit }
      for (i = 0; i < 8; i++) bw[i] = tsa[i] == "ets" ? bw[i] + 0 : 0
      held = queues(); classes = table(tc)
      place(); schedule()
      changed = table(tc) != classes
      classify(); plan_entries()
      plan = stale_udp "|" stale "|" (queues() == held ? "|||" : queues()) "|" fresh_udp "|" fresh "|" last
      if (!host && plan ~ /:/) obstacle = "agent"
      print obstacle "|" plan
    }'
}

# shellcheck disable=SC2086 # a map is a list of words
set_tables() {
  [ -n "$trust$dscp_prio$prio_tc$tc_tsa$prio_pfc" ] || return 0
  if [ -n "$cnp_dscp" ] && grep -qs 'fw_service_prof_type_sup *: 0' "$root/sys/kernel/debug/bnxt_re/$rdma/info"; then
    problem 'the firmware has no class for CNPs (fw_service_prof_type_sup)'
    return
  fi
  open_congestion
  get_number cnp_dscp alt_vlan_dscp
  close_congestion
  owner=$(dcb dcbx show dev "$port")
  IFS='|' read -r obstacle stale_udp stale new_tsa new_bw new_prio_tc new_pfc fresh_udp fresh last <<PLAN
$({ echo "$owner" && dcb -N app show dev "$port" && dcb ets show dev "$port" && dcb pfc show dev "$port"; } | plan_tables "$held")
PLAN
  agent="the firmware's LLDP agent owns its DCB tables: turn off the NVM options lldp_nearest_bridge,"
  agent="$agent lldp_nearest_non_tpmr_bridge and dcbx_mode, and reboot"
  case $obstacle in
  '') case $dcbx:$owner in host:host* | :*) ;; *) caution "$agent" ;; esac ;;
  agent) problem "$agent" && return ;;
  *) problem "$obstacle" && return ;;
  esac
  [ -z "$stale_udp" ] || run dcb app del dev "$port" dgram-port-prio $stale_udp
  [ -z "$stale" ] || run dcb app del dev "$port" dscp-prio $stale
  # The driver refuses PFC until ETS has been written. Either may bounce the link.
  [ -z "$new_tsa" ] || run dcb ets set dev "$port" tc-tsa $new_tsa tc-bw $new_bw prio-tc $new_prio_tc
  [ -z "$new_pfc" ] || run dcb pfc set dev "$port" prio-pfc $new_pfc
  [ -z "$fresh_udp" ] || run dcb app add dev "$port" dgram-port-prio $fresh_udp
  [ -z "$fresh" ] || run dcb app add dev "$port" dscp-prio $fresh
  [ -z "$last" ] || run dcb app add dev "$port" dscp-prio $last
  stop_udev_rule
}

# Broadcom's rule applies its own file to every port whenever the driver loads.
stop_udev_rule() {
  file=$root/etc/bnxt_re/bnxt_re.conf assignment='^\(\s*ENABLE_FC=[^0-9]\?\)\([0-9]\+\)'
  held=$(sed -n "s/$assignment.*/\2/p" "$file" 2>/dev/null | tail -n 1)
  if [ "${held:-0}" -ne 0 ] && may_write "ENABLE_FC=0 in $file"; then
    sed -i --follow-symlinks "s/$assignment/\10/" "$file"
  fi
}

# Broadcom's driver has configfs, which shows a device only while its directory exists; one that is left keeps the
# driver from unloading. The kernel's own driver has debugfs.
open_congestion() {
  item=$root/sys/kernel/config/bnxt_re/$rdma made=''
  if [ -z "$rdma" ] || [ ! -d "${item%/*}" ]; then
    item=''
  elif [ ! -d "$item" ]; then
    trap 'close_congestion; exit 1' HUP INT PIPE TERM
    mkdir "$item" && made=yes
  fi
}

close_congestion() {
  [ -z "$made" ] || rmdir "$item"
  made=''
}

# get_number CONFIGFS-NAME DEBUGFS-NAME. Sets $file, and $held to its number in decimal or to nothing.
get_number() {
  file=$root/sys/kernel/debug/bnxt_re/$pci/cc_config/$2 held=''
  [ -z "$item" ] || file=$item/ports/1/cc/$1
  { read -r held || true; } 2>/dev/null <"$file"
  # The file has the driver's copy, and `apply` what the NIC does.
  if [ -n "$item" ] && [ "$1" = ecn_enable ]; then
    held=$(sed -n 's/^ecn status.*: Enabled/1/p; s/^ecn status.*: Disabled/0/p' "$item/ports/1/cc/apply" 2>/dev/null)
  fi
  case $held in [0-9]*) held=$((held)) ;; *) held='' ;; esac
}

set_congestion() {
  [ -n "$congestion" ] || return 0
  open_congestion
  staged=''
  for entry in $congestion; do
    name=${entry%%:*} names=${entry%:*} value=${entry##*:}
    get_number "$name" "${names#*:}"
    case $name:$value:$held in
    disable_prio_vlan_tx:*: | ecn_marking:1:2 | "$name:$value:$value") ;; # only configfs has the first; 2 is ECT too
    *:) problem "cannot read $file" ;;
    *) put "$file" "$(printf '0x%x' "$value")" && staged=yes ;; # configfs reads 26 as 0x26
    esac
  done
  [ -z "$item" ] || [ -z "$staged" ] || [ "$pass" != apply ] || put "$item/ports/1/cc/apply" 0x1
  close_congestion
}

needs_rdma() {
  [ -n "$rdma_cm_tos$congestion" ]
}

set_port() {
  set_mtu
  set_pause
  set_tables
  set_congestion
  set_rdma_cm_tos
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
if pgrep -x lldpad >/dev/null 2>&1; then
  caution 'lldpad is running, and may overwrite these settings'
fi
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

# The checksum of the program and its unit, by which an audit tells an edit from another release: d1bf877eb00d4493
