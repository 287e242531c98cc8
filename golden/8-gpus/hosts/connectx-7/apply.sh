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
  dscp_prio='0:0 1:0 2:0 3:0 4:0 5:0 6:0 7:0 8:0 9:0 10:0 11:0 12:0 13:0 14:0 15:0 16:0 17:0 18:0 19:0 20:0 21:0 22:0 23:0 24:0 25:0 26:3 27:0 28:0 29:0 30:0 31:0 32:0 33:0 34:0 35:0 36:0 37:0 38:0 39:0 40:0 41:0 42:0 43:0 44:0 45:0 46:0 47:0 48:6 49:0 50:0 51:0 52:0 53:0 54:0 55:0 56:0 57:0 58:0 59:0 60:0 61:0 62:0 63:0'
  prio_tc='0:0 1:0 2:0 3:3 4:0 5:0 6:6 7:0'
  tc_tsa='0:ets 1:ets 2:ets 3:ets 4:ets 5:ets 6:strict 7:ets'
  tc_bw='0:10 3:90'
  prio_pfc='0:off 1:off 2:off 3:on 4:off 5:off 6:off 7:off'
  rdma_cm_tos=106
  dcqcn_np_rp=3:1:1
  dcqcn_parameters='roce_rp/rpg_time_reset:rp_time_reset:300 roce_np/min_time_between_cnps:np_min_time_between_cnps:4 roce_np/cnp_dscp:np_cnp_dscp:48 roce_np/cnp_802p_prio:np_cnp_prio:6'
  forced_tos=106
}

each_port() {
  port=eth0 bond='' vlan='' && profile_1 && "$1"
  port=eth1 bond='' vlan='' && profile_1 && "$1"
}

# shellcheck disable=SC1003,SC2016 # the values are text
set_job_environment() {
  set_variable NCCL_IB_QPS_PER_CONNECTION 4 4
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

# Compares the output of dcb with the profile. Prints an obstacle if there is one; then, for each table that differs,
# what to write to it.
plan_qos() {
  awk -v dcbx="$dcbx" -v trust="$trust" -v pause="$pause" -v dscp_prio="$dscp_prio" -v prio_pfc="$prio_pfc" \
    -v prio_tc="$prio_tc" -v tc_tsa="$tc_tsa" -v tc_bw="$tc_bw" '
    function load(text, map,    items, pair, count, i) {
      count = split(text, items, " ")
      for (i = 1; i <= count; i++) if (split(items[i], pair, ":") == 2) map[pair[1]] = pair[2]
    }
    function size(map,    key, count) { for (key in map) count++; return count + 0 }
    function total(map,    key, sum) { for (key in map) sum += map[key]; return sum + 0 }
    function table(map,    i, text) { for (i = 0; i < 8; i++) text = text (i ? " " : "") i ":" map[i]; return text }
    function plan_dscp(    asked, d) {
      if (trust == "pcp") { if (size(dscp)) new_trust = "pcp"; return }
      if (trust == "" && dscp_prio == "") return
      if (!size(dscp) && trust == "") obstacle = "it trusts PCP, which is kept, and a DSCP map would switch it to DSCP"
      # Under PCP trust the NIC hides its table, so all of it is written.
      if (!size(dscp)) { new_trust = "dscp"; for (d = 0; d < 64; d++) asked[d] = int(d / 8) }
      load(dscp_prio, asked)
      for (d = 0; d < 64; d++) if (d in asked && !(d in dscp && dscp[d] == asked[d])) new_dscp = new_dscp " " d ":" asked[d]
    }
    # With no shares asked for. A vendor class would be served before a strict one, so none is left.
    function rebalance(    i, count, largest, even) {
      even = !total(bw)
      for (i = 0; i < 8; i++) if (tsa[i] != "strict") { tsa[i] = "ets"; count++ }
      for (i = 7; i >= 0; i--) if (tsa[i] == "ets") {
        if (even) bw[i] = int(100 / count)
        if (largest == "" || bw[i] >= bw[largest]) largest = i
      }
      if (count) bw[largest] += 100 - total(bw)
    }
    function plan_ets(    asked, shares, i, algorithms, before) {
      for (i = 0; i < 8; i++) bw[i] = tsa[i] == "ets" ? bw[i] + 0 : 0
      # Beside a class of 100%, some drivers show those of 0% as if they split another 100.
      if (total(bw) == 200 && table(bw) ~ /:100/) for (i = 0; i < 8; i++) if (bw[i] < 100) bw[i] = 0
      algorithms = table(tsa); before = algorithms table(bw) table(tc)
      load(prio_tc, tc); load(tc_tsa, asked); load(tc_bw, shares)
      for (i in asked) {
        if (asked[i] != "shared") { tsa[i] = asked[i]; bw[i] = shares[i] + 0 }
        else if (tsa[i] == "strict" || algorithms ~ /ets/) tsa[i] = "ets"
      }
      if (tc_tsa !~ /ets/ && table(tsa) != algorithms) rebalance()
      if (table(tsa) table(bw) table(tc) != before) new_ets = table(tsa) "|" table(bw) "|" table(tc)
    }
    function plan_pfc(    before) {
      before = table(pfc)
      load(prio_pfc, pfc)
      if (table(pfc) != before) new_pfc = table(pfc)
      if (pause ~ /on/ && table(pfc) ~ /on/) obstacle = "it cannot have link pause and PFC at once"
    }
    $1 == "host" { host = 1 }
    $1 == "dscp-prio" { load($0, dscp) }
    $1 == "prio-pfc" { load($0, pfc) }
    $1 == "prio-tc" { load($0, tc) }
    $1 == "tc-tsa" { load($0, tsa) }
    $1 == "tc-bw" { load($0, bw) }
    END {
      if (size(pfc) < 8 || size(tc) < 8 || size(tsa) < 8) { print "its DCB tables cannot be read"; exit }
      plan_dscp(); plan_ets(); plan_pfc()
      print obstacle "|" (host ? "" : dcbx) "|" new_trust "|" new_dscp "|" new_pfc "|" new_ets
    }'
}

dcb_show() {
  dcb dcbx show dev "$port" && dcb -N app show dev "$port" && dcb ets show dev "$port" && dcb pfc show dev "$port"
}

# shellcheck disable=SC2086 # a map is a list of words
dcb_set() {
  case $1 in
  dcbx) run dcb dcbx set dev "$port" host ieee ;;
  ets) run dcb ets set dev "$port" tc-tsa $new_tsa tc-bw $new_bw prio-tc $new_prio_tc ;;
  trust) [ "$new_trust" = dscp ] || run dcb app flush dev "$port" dscp-prio ;; # the first entry switches to DSCP
  dscp) run dcb app add dev "$port" dscp-prio $new_dscp ;;
  pfc) run dcb pfc set dev "$port" prio-pfc $new_pfc ;;
  esac
}

# set_qos TOOL, through TOOL_show and TOOL_set
set_qos() {
  if [ -z "$trust$dscp_prio$prio_tc$tc_tsa$prio_pfc" ] && [ "${pause:-rx off tx off}" = 'rx off tx off' ]; then
    set_pause
    return
  fi
  IFS='|' read -r obstacle new_dcbx new_trust new_dscp new_pfc new_tsa new_bw new_prio_tc <<PLAN
$("$1_show" | plan_qos)
PLAN
  if [ -n "$obstacle" ]; then
    problem "$obstacle"
    return
  fi
  [ -z "$new_dcbx" ] || "$1_set" dcbx
  [ -z "$new_tsa" ] || "$1_set" ets
  [ -z "$new_trust" ] || "$1_set" trust
  [ -z "$new_dscp" ] || "$1_set" dscp
  # Turning link pause on silently clears PFC, so PFC is written last. A new mask bounces the link.
  set_pause
  [ -z "$new_pfc" ] || "$1_set" pfc
}

family_driver=mlx5_core

# Prints the tables of mlnx_qos as dcb would.
mlnx_qos_show() {
  mlnx_qos -i "$port" -a | awk '
    /^DCBX mode: OS/ { print "host" }
    $2 ~ /^dscp:/ {
      count = split(substr($2, 6), dscps, ",")
      for (i = 1; i <= count; i++) if (dscps[i] != "") print "dscp-prio", (dscps[i] + 0) ":" substr($1, 6)
    }
    $1 == "enabled" { for (i = 2; i <= NF; i++) print "prio-pfc", (i - 2) ":" ($i ? "on" : "off") }
    $1 == "tc:" { tc = $2; ets = / tsa: ets/; print "tc-tsa", tc ":" (ets ? "ets" : $NF); print "tc-bw", tc ":" ($NF + 0) }
    $1 == "priority:" { print "prio-tc", $2 ":" tc }'
}

# Turns a map of eight into the list that mlnx_qos takes.
commas() {
  echo "$1" | sed 's/[0-7]://g; s/ /,/g; s/off/0/g; s/on/1/g'
}

mlnx_qos_set() {
  case $1 in
  dcbx) set -- --dcbx os ;;
  ets) set -- --prio_tc "$(commas "$new_prio_tc")" --tsa "$(commas "$new_tsa")" --tcbw "$(commas "$new_bw")" ;;
  trust) set -- --trust "$new_trust" ;;
  pfc) set -- --pfc "$(commas "$new_pfc")" ;;
  dscp)
    set --
    for entry in $new_dscp; do
      set -- "$@" --dscp2prio "set,${entry%:*},${entry#*:}"
    done
    ;;
  esac
  run mlnx_qos -i "$port" "$@"
}

# ensure FILE VALUE
ensure() {
  if get "$1" && [ "$held" != "$2" ]; then
    put "$1" "$2"
  fi
}

# DOCA-OFED has the ecn folder. The distribution's driver has only debugfs, where DCQCN has no switch.
set_dcqcn() {
  for entry in $dcqcn_np_rp; do
    priority=${entry%%:*} halves=${entry#*:}
    if [ -d "$net/ecn" ]; then
      ensure "$net/ecn/roce_np/enable/$priority" "${halves%:*}"
      ensure "$net/ecn/roce_rp/enable/$priority" "${halves#*:}"
    elif [ "$halves" != 1:1 ]; then
      caution "this driver cannot switch DCQCN off for priority $priority; set ROCE_CC_PRIO_MASK with mstconfig"
    fi
  done
  for entry in $dcqcn_parameters; do
    names=${entry%:*}
    if [ -d "$net/ecn" ]; then
      ensure "$net/ecn/${names%:*}" "${entry##*:}"
    else
      ensure "$root/sys/kernel/debug/mlx5/$pci/cc_params/${names#*:}" "${entry##*:}"
    fi
  done
}

# A global traffic class overrides every job's, so one is corrected and never created.
set_global_tclass() {
  file=$root/sys/class/infiniband/$rdma/tc/1/traffic_class
  [ -n "$forced_tos" ] && [ -e "$file" ] && get "$file" || return 0
  held=${held#Global tclass=}
  case $held in '' | *[!0-9]*) return ;; esac
  same_dscp "$held" "$forced_tos" || put "$file" "$forced_tos"
}

needs_rdma() {
  [ -n "$rdma_cm_tos$forced_tos$dcqcn_parameters" ]
}

set_port() {
  set_mtu # first, since the NIC sizes its PFC headroom from it
  if command -v mlnx_qos >/dev/null; then
    set_qos mlnx_qos
  else
    set_qos dcb
  fi
  set_dcqcn
  set_rdma_cm_tos
  set_global_tclass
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

# The checksum of the program and its unit, by which an audit tells an edit from another release: 73b5a0e20627f3ad
