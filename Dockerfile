FROM golang:1.26-alpine AS build
WORKDIR /src
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /kubeplain ./cmd/kubeplain

# CI jobs and the Argo CD sidecar need a shell, and diff --left-ref needs git.
FROM alpine:3.22
# A mounted checkout belongs to another user, whom git would not trust.
RUN apk add --no-cache git && git config --system safe.directory '*'
COPY --from=build /kubeplain /usr/local/bin/kubeplain
COPY integrations/argocd-plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
USER 999
WORKDIR /work
ENTRYPOINT ["kubeplain"]
