module github.com/kubeplain/kubeplain/internal/kube/schema/generate

go 1.26.0
