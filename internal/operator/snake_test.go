package operator

import "testing"

func TestSnakeCase(t *testing.T) {
	for key, want := range map[string]string{
		"":                      "",
		"replicaCount":          "replica_count",
		"ec2m5":                 "ec_2_m5",
		"s3Bucket":              "s3_bucket",
		"externalIPs":           "external_ips",
		"useHTTPS":              "use_http_s",
		"HTTP_PROXY":            "http__proxy",
		"IPs":                   "__ips",
		"maxBodyMB":             "max_body_mb",
		"userIDs":               "user_i_ds",
		"vCPUs":                 "vcp_us",
		"LOG_LEVEL":             "_log_level",
		"example.com/disk-type": "example.com/disk_type",
	} {
		if got := snakeCase(key); got != want {
			t.Errorf("snakeCase(%q) = %q, want %q", key, got, want)
		}
	}
}
