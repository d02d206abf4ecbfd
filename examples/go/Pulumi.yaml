name: backups-go
description: A CRD chart, a Secret and the operator that needs both
runtime: go
