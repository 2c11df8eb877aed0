module github.com/kubeplain/kubeplain/converter/internal/kube/schema/generate

go 1.26.0
