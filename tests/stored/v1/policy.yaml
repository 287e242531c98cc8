version: 1

policy:
  mode: pfc-ecn
  mtu: 9000
  trust: dscp
  classes:
    roce:
      role: rdma
      dscp: 26
      priority: 3
      pfc: true
      share: 90%
      ecn: {min: 256KiB, max: 2MiB, probability: 10%}
    cnp: {role: cnp, dscp: 48, priority: 6, strict: true}
    other: {role: default, priority: 0, share: 10%}
  watchdog: {detect: 200ms, restore: 400ms, action: drop}
  dcqcn: {enabled: true}
