resource "terraform_data" "single" {
  input = "written"
}

resource "terraform_data" "counted" {
  count = 2
}

resource "terraform_data" "keyed" {
  for_each = toset(["a", "b.c"])
}

resource "terraform_data" "token" {
  triggers_replace = sensitive("token-4711")
}

data "terraform_remote_state" "network" {
  backend = "local"
  config  = { path = "network.tfstate" }
}

module "child" {
  source   = "./child"
  for_each = toset(["x"])
}
