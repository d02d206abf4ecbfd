config:
  helmchain:kubeconfig: kubeconfigs/dev.yaml
  platform:backupSchedule: "@weekly"
