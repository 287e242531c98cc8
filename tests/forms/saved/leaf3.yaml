- header:
    model: SN5400
    nvue-api-version: nvue_v1
    rev-id: 1.0
    version: Cumulus Linux 5.14
- set:
    interface:
      eth0:
        ip:
          address:
            172.16.102.248/16: {}
        type: eth
      lo:
        ip:
          address:
            10.255.102.248/32: {}
        type: loopback
      swp1-2:
        qos:
          pfc:
            profile: DLNET-PFC
      swp1-2,33-34:
        link:
          mtu: 9000
          state:
            up: {}
        qos:
          congestion-control:
            profile: DLNET-ECN
          egress-scheduler:
            profile: DLNET-ETS
          mapping:
            profile: DLNET-MAP
          pfc-watchdog:
            state: enable
      swp1-2,33-34,64:
        type: swp
      swp33-34:
        qos:
          pfc:
            profile: DLNET-PFC-2
      swp64:
        description: backup server, in no link
        ip:
          address:
            198.51.100.0/31: {}
    qos:
      congestion-control:
        DLNET-ECN:
          traffic-class:
            0-2,4-7:
              ecn: disable
            '3':
              ecn: enable
              max-threshold: 2097152
              min-threshold: 262144
              probability: 10
              red: disable
      egress-scheduler:
        DLNET-ETS:
          traffic-class:
            '0':
              bw-percent: 10
            0,3:
              mode: dwrr
            '3':
              bw-percent: 90
            '7':
              mode: strict
      mapping:
        DLNET-MAP:
          dscp:
            0-25,27-47,49-63:
              switch-priority: 0
            '26':
              switch-priority: 3
            '48':
              switch-priority: 7
          trust: l3
      pfc:
        DLNET-PFC:
          cable-length: 3
          rx: enable
          switch-priority:
            '3': {}
          tx: enable
        DLNET-PFC-2:
          cable-length: 30
          rx: enable
          switch-priority:
            '3': {}
          tx: enable
      pfc-watchdog:
        robustness: 2
      traffic-pool:
        default-lossless:
          memory-percent: 50
        default-lossy:
          memory-percent: 50
    router:
      bgp:
        autonomous-system: 4250530496
        enable: on
        router-id: 10.255.102.248
    system:
      aaa:
        user:
          cumulus:
            hashed-password: "$6$lab$NotARealHash537a6640"
            role: system-admin
      api:
        state: enabled
      config:
        auto-save:
          state: enabled
      hostname: leaf3
    vrf:
      default:
        router:
          bgp:
            enable: on
            neighbor:
              swp1:
                remote-as: external
                type: unnumbered
              swp2:
                remote-as: external
                type: unnumbered
              swp33:
                remote-as: external
                type: unnumbered
              swp34:
                remote-as: external
                type: unnumbered
