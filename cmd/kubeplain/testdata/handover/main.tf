locals {
  labels = { app = "shop" }
}

resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name = "shop"
  }
}

resource "kubernetes_config_map_v1" "settings" {
  metadata {
    name      = "settings"
    namespace = kubernetes_namespace_v1.shop.id
  }
  data = { workers = 4 }
}

resource "kubernetes_secret_v1" "login" {
  metadata {
    name      = "login"
    namespace = kubernetes_namespace_v1.shop.id
  }
  data        = { user = "shop" }
  binary_data = { salt = "AAEC" }
}

resource "kubernetes_service_account_v1" "robot" {
  metadata {
    name      = "robot"
    namespace = kubernetes_namespace_v1.shop.id
  }
  image_pull_secret {
    name = "alpha"
  }
  image_pull_secret {
    name = "delta"
  }
}

resource "kubernetes_role_v1" "reader" {
  metadata {
    name      = "reader"
    namespace = kubernetes_namespace_v1.shop.id
  }
  rule {
    api_groups = [""]
    resources  = ["pods", "secrets", "services"]
    verbs      = ["get", "list", "watch"]
  }
}

resource "kubernetes_role_binding_v1" "reader" {
  metadata {
    name      = "reader"
    namespace = kubernetes_namespace_v1.shop.id
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Role"
    name      = kubernetes_role_v1.reader.metadata[0].name
  }
  subject {
    kind = "Group"
    name = "staff"
  }
}

resource "kubernetes_service_v1" "web" {
  metadata {
    name      = "web"
    namespace = kubernetes_namespace_v1.shop.id
  }
  spec {
    type     = "NodePort"
    selector = local.labels
    port {
      port        = 80
      target_port = 8080
    }
  }
}

resource "kubernetes_deployment_v1" "web" {
  metadata {
    name      = "web"
    namespace = kubernetes_namespace_v1.shop.id
  }
  wait_for_rollout = false
  spec {
    replicas = 2
    selector {
      match_labels = local.labels
    }
    template {
      metadata {
        labels = local.labels
      }
      spec {
        container {
          name  = "app"
          image = "registry.example.com/app:1"
          dynamic "env" {
            for_each = { A = 1, B = true }
            content {
              name  = env.key
              value = env.value
            }
          }
          resources {
            limits = { cpu = 0.5 }
          }
          security_context {
            run_as_user = 1000
          }
          volume_mount {
            name       = "login"
            mount_path = "/login"
          }
        }
        volume {
          name = "login"
          secret {
            secret_name  = kubernetes_secret_v1.login.metadata[0].name
            default_mode = "0400"
          }
        }
      }
    }
  }
}

resource "kubernetes_stateful_set_v1" "db" {
  metadata {
    name      = "db"
    namespace = kubernetes_namespace_v1.shop.id
  }
  wait_for_rollout = false
  spec {
    service_name = "db"
    selector {
      match_labels = local.labels
    }
    template {
      metadata {
        labels = local.labels
      }
      spec {
        container {
          name  = "app"
          image = "registry.example.com/app:1"
          args  = ["serve"]
        }
      }
    }
    volume_claim_template {
      metadata {
        name = "data"
      }
      spec {
        access_modes = ["ReadWriteOnce"]
        resources {
          requests = { storage = "1Gi" }
        }
      }
    }
  }
}

resource "kubernetes_cron_job_v1" "report" {
  metadata {
    name      = "report"
    namespace = kubernetes_namespace_v1.shop.id
  }
  spec {
    schedule = "17 3 * * *"
    job_template {
      metadata {}
      spec {
        template {
          metadata {
            labels = local.labels
          }
          spec {
            container {
              name  = "app"
              image = "registry.example.com/app:1"
              args  = ["report"]
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_job_v1" "migrate" {
  metadata {
    name      = "migrate"
    namespace = kubernetes_namespace_v1.shop.id
  }
  wait_for_completion = false
  spec {
    template {
      metadata {
        labels = local.labels
      }
      spec {
        container {
          name  = "app"
          image = "registry.example.com/app:1"
          args  = ["migrate"]
        }
      }
    }
  }
}

resource "kubernetes_network_policy_v1" "closed" {
  metadata {
    name      = "closed"
    namespace = kubernetes_namespace_v1.shop.id
  }
  spec {
    policy_types = ["Ingress"]
    pod_selector {}
  }
}

resource "kubernetes_storage_class_v1" "fast" {
  metadata {
    name = "fast"
  }
  storage_provisioner = "disk.example.com"
  mount_options       = ["noatime", "discard", "sync"]
}

resource "kubernetes_horizontal_pod_autoscaler_v2" "web" {
  metadata {
    name      = "web"
    namespace = kubernetes_namespace_v1.shop.id
  }
  spec {
    max_replicas = 5
    behavior {
      scale_up {
        select_policy = "Max"
        policy {
          type           = "Pods"
          value          = 2
          period_seconds = 30
        }
      }
      scale_down {
        select_policy = "Max"
        policy {
          type           = "Pods"
          value          = 2
          period_seconds = 30
        }
      }
    }
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "web"
    }
    metric {
      type = "Resource"
      resource {
        name = "cpu"
        target {
          type                = "Utilization"
          average_utilization = 70
        }
      }
    }
  }
}

resource "kubernetes_labels" "settings" {
  metadata {
    name      = "settings"
    namespace = kubernetes_namespace_v1.shop.id
  }
  api_version = "v1"
  kind        = "ConfigMap"
  labels      = { tier = "web" }
  depends_on  = [kubernetes_config_map_v1.settings]
}
