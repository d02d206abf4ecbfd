{{- if not (.Capabilities.APIVersions.Has "demo.example.com/v1/Backup") }}
{{- fail "The Backup CRD is missing. Install the backup-crds chart before this one." }}
{{- end }}
