version: 1
defaults: {address: "{name}.oob.example.net", user: netops, password_env: NET_PASSWORD}
devices:
  - {match: "gpu*", user: root, jump: ops@bastion.example.net}
  - {match: [spine1, "leaf[1-2]"], port: 8443, timeout: 2m}
