# Every key outside `policy` that takes free text. A word in capitals is replaced wherever it stands.
include: [base.yaml, INCLUDED]
name: FABRIC
policy:
  classes: {CLASS: {dscp: 10, priority: 0}}
  job_env: {VARIABLE: VALUE}
  telemetry: {gnmi: true}
switches:
  SWITCH-e: {role: leaf, platform: eos, model: MODEL, release: RELEASE, vtep: VTEP, bundles: {Port-Channel1: Ethernet2}}
  SWITCH-n: {role: leaf, platform: nxos, model: MODEL, release: RELEASE, vtep: VTEP}
  SWITCH-j: {role: leaf, platform: junos, model: MODEL, release: RELEASE, vtep: VTEP}
  SWITCH-s: {role: leaf, platform: sonic, model: MODEL, release: RELEASE, vtep: VTEP}
  SWITCH-c: {role: leaf, platform: cumulus, model: MODEL, release: RELEASE, vtep: VTEP}
  edge: {role: spine, managed: false, bundles: {BUNDLE: MEMBER}}
hosts:
  HOST-m: {nic: connectx-7, rails: [RAIL], ports: {OTHER: {bond: BOND, vlan: 7}}}
  HOST-b: {nic: thor2, rails: [[RAIL]], ports: {OTHER: {bond: BOND, vlan: 7}}}
  HOST-i: {nic: pollara, rails: [RAIL], ports: {OTHER: {bond: BOND, vlan: 7}}}
links:
  - {a: "SWITCH-e:Ethernet1", b: "HOST-m:RAIL", network: NETWORK}
  - {a: "SWITCH-n:Ethernet1/1", b: "HOST-b:RAIL", network: NETWORK}
  - {a: "SWITCH-j:et-0/0/0", b: "HOST-i:RAIL", network: NETWORK}
  - {a: "SWITCH-e:Ethernet2", b: "HOST-m:OTHER"}
  - {a: "SWITCH-s:Ethernet0", b: "HOST-b:OTHER"}
  - {a: "SWITCH-c:swp1", b: "HOST-i:OTHER"}
  - {a: "SWITCH-c:swp2", b: "edge:MEMBER", network: NETWORK}
topology:
  speed: 400G
  hosts: {names: GENERATED, nic: connectx-7, rails: RAIL, ports: {OTHER: {bond: BOND}}}
  leaf: {managed: false, names: TEMPLATE, model: MODEL, release: RELEASE, vtep: VTEP, ports: [PORT, p2]}
overrides:
  - {match: {devices: SWITCH-c, ports: swp2, network: NETWORK}, policy: {mtu: 4200}}
waivers:
  - {rule: oversubscribed, devices: SWITCH-e, ports: MEMBER, reason: REASON}
