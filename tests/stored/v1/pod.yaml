version: 1
name: pod-a
include: [policy.yaml]
policy:
  job_env: {NCCL_IB_QPS_PER_CONNECTION: 4}
requirements: {oversubscription: 1}
switches:
  spine1: {role: spine, platform: eos, model: 7060DX5-64S}
  leaf1: {role: leaf, platform: eos, model: 7060DX5-64S}
  leaf2: {role: leaf, platform: cumulus, model: SN5600}
hosts:
  gpu[1-2]: {nic: connectx-7, rails: [eth0]}
links:
  - {a: "leaf1:Ethernet1/1", b: "gpu1:eth0", speed: 400G, length: 3m}
  - {a: "leaf2:swp1", b: "gpu2:eth0", speed: 400G, length: 3m}
  - {a: "leaf1:Ethernet33/1", b: "spine1:Ethernet1/1", speed: 400G, length: 30m}
  - {a: "leaf2:swp33", b: "spine1:Ethernet2/1", speed: 400G, length: 30m}
overrides:
  - match: {role: spine}
    policy: {classes: {roce: {ecn: {min: 512KiB}}}}
waivers:
  - {rule: oversubscribed, devices: leaf2, reason: second spine on order, until: 2099-03-01}
rollout: {canary: 1, waves: [100%], soak: 300ms}
