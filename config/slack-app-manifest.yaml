# Put your daemon's public URL below. Then, at https://api.slack.com/apps, create an app from this manifest.
display_information:
  name: Sweepgate
  description: Tells you when a parser change does more than you meant it to.
features:
  bot_user:
    display_name: Sweepgate
  slash_commands:
    - command: /sweep
      url: https://sweeps.example/slack/commands
      description: Sweep a parser change, or see what runs
      usage_hint: "[candidate] | status | cancel ID | why WORDS"
      should_escape: false
oauth_config:
  scopes:
    bot:
      - commands
      - incoming-webhook
settings:
  org_deploy_enabled: false
  socket_mode_enabled: false
  token_rotation_enabled: false
