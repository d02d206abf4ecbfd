config:
  helmchain:kubeconfig: kubeconfigs/prod.yaml
  platform:backupSchedule: "@hourly"
