variable "mirror" {
  default = "images.example.org"
}

locals {
  owner   = { team = "messaging", stage = "production" }
  options = { for n in range(8) : "option_${n}" => "setting-${n}" }
}
