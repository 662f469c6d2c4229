# Public list prices for datacentre chips from named clouds, where the node's size is known.
# Each machine is listed in one region, with its instance type beside its name.

# AWS's three-year rate is an all-upfront reserved instance, or its savings plan where there is none.
- name: aws-h100 # p5.48xlarge
  provider: aws
  region: us-east-1
  gpu: h100-sxm
  gpus_per_node: 8
  on_demand: $55.04/node-hour
  spot: $20.738/node-hour
  reserved:
    - { months: 36, price: $20.6951/node-hour, upfront: 100% }
  source: "three-year rates of 2026-06-09 from Netflix-Skunkworks/service-capacity-modeling@dc69307, the rest from AWS's price feeds"
  date: "2026-08-06"

- name: aws-h100-x1 # p5.4xlarge
  provider: aws
  region: us-east-1
  gpu: h100-sxm
  gpus_per_node: 1
  on_demand: $6.88/node-hour
  spot: $2.6295/node-hour
  reserved:
    - { months: 36, price: $2.5869/node-hour, upfront: 100% }
  source: "three-year rates of 2026-06-09 from Netflix-Skunkworks/service-capacity-modeling@dc69307, the rest from AWS's price feeds"
  date: "2026-08-06"

- name: aws-h200 # p5en.48xlarge
  provider: aws
  region: us-east-1
  gpu: h200-sxm
  gpus_per_node: 8
  on_demand: $63.296/node-hour
  spot: $27.0606/node-hour
  reserved:
    - { months: 36, price: $23.7993/node-hour, upfront: 100% }
  source: "three-year rates of 2026-06-09 from Netflix-Skunkworks/service-capacity-modeling@dc69307, the rest from AWS's price feeds"
  date: "2026-08-06"

- name: aws-b200 # p6-b200.48xlarge
  provider: aws
  region: us-east-1
  gpu: b200
  gpus_per_node: 8
  on_demand: $113.9328/node-hour
  spot: $42.2413/node-hour
  reserved:
    - { months: 36, price: $42.8387/node-hour, upfront: 100% }
  source: "three-year rates of 2026-06-09 from Netflix-Skunkworks/service-capacity-modeling@dc69307, the rest from AWS's price feeds"
  date: "2026-08-06"

- name: aws-b300 # p6-b300.48xlarge
  provider: aws
  region: us-east-1
  gpu: b300
  gpus_per_node: 8
  on_demand: $142.416/node-hour
  spot: $44.5401/node-hour
  reserved:
    - { months: 36, price: $53.5484/node-hour, upfront: 100% }
  source: "three-year rates of 2026-06-09 from Netflix-Skunkworks/service-capacity-modeling@dc69307, the rest from AWS's price feeds"
  date: "2026-08-06"

- name: aws-a100 # p4de.24xlarge
  provider: aws
  region: us-east-1
  gpu: a100-80gb
  gpus_per_node: 8
  on_demand: $27.44705/node-hour
  spot: $21.7833/node-hour
  reserved:
    - { months: 36, price: $10.1988/node-hour, upfront: 100% }
  source: "three-year rates of 2026-06-09 from Netflix-Skunkworks/service-capacity-modeling@dc69307, the rest from AWS's price feeds"
  date: "2026-08-06"

- name: aws-rtx-pro-6000-x1 # g7e.2xlarge
  provider: aws
  region: us-east-1
  gpu: rtx-pro-6000
  gpus_per_node: 1
  on_demand: $3.36312/node-hour
  spot: $1.4614/node-hour
  reserved:
    - { months: 36, price: $1.2645/node-hour, upfront: 100% }
  source: "three-year rates of 2026-06-09 from Netflix-Skunkworks/service-capacity-modeling@dc69307, the rest from AWS's price feeds"
  date: "2026-08-06"

- name: aws-rtx-pro-6000 # g7e.48xlarge
  provider: aws
  region: us-east-1
  gpu: rtx-pro-6000
  gpus_per_node: 8
  on_demand: $33.14432/node-hour
  spot: $7.9067/node-hour
  reserved:
    - { months: 36, price: $12.4623/node-hour, upfront: 100% }
  source: "three-year rates of 2026-06-09 from Netflix-Skunkworks/service-capacity-modeling@dc69307, the rest from AWS's price feeds"
  date: "2026-08-06"

- name: aws-l40s-x1 # g6e.xlarge
  provider: aws
  region: us-east-1
  gpu: l40s
  gpus_per_node: 1
  on_demand: $1.861/node-hour
  spot: $1.6013/node-hour
  reserved:
    - { months: 36, price: $0.6997/node-hour, upfront: 100% }
  source: "three-year rates of 2026-06-09 from Netflix-Skunkworks/service-capacity-modeling@dc69307, the rest from AWS's price feeds"
  date: "2026-08-06"

- name: aws-l40s-x4 # g6e.12xlarge
  provider: aws
  region: us-east-1
  gpu: l40s
  gpus_per_node: 4
  on_demand: $10.49264/node-hour
  spot: $3.0715/node-hour
  reserved:
    - { months: 36, price: $3.9452/node-hour, upfront: 100% }
  source: "three-year rates of 2026-06-09 from Netflix-Skunkworks/service-capacity-modeling@dc69307, the rest from AWS's price feeds"
  date: "2026-08-06"

- name: aws-l4-x1 # g6.xlarge
  provider: aws
  region: us-east-1
  gpu: l4
  gpus_per_node: 1
  on_demand: $0.8048/node-hour
  spot: $0.5257/node-hour
  reserved:
    - { months: 36, price: $0.3215/node-hour, upfront: 100% }
  source: "three-year rates of 2026-06-09 from Netflix-Skunkworks/service-capacity-modeling@dc69307, the rest from AWS's price feeds"
  date: "2026-08-06"

- name: aws-a10g-x1 # g5.xlarge
  provider: aws
  region: us-east-1
  gpu: a10g
  gpus_per_node: 1
  on_demand: $1.006/node-hour
  spot: $0.5179/node-hour
  reserved:
    - { months: 36, price: $0.3783/node-hour, upfront: 100% }
  source: "three-year rates of 2026-06-09 from Netflix-Skunkworks/service-capacity-modeling@dc69307, the rest from AWS's price feeds"
  date: "2026-08-06"

# Google's committed use discounts are billed monthly. Prices are for the whole machine.
- name: gcp-h100 # a3-highgpu-8g
  provider: gcp
  region: us-central1
  gpu: h100-sxm
  gpus_per_node: 8
  on_demand: $88.49/node-hour
  spot: $50.6095/node-hour
  reserved:
    - { months: 12, price: $61.3837/node-hour, upfront: 0% }
    - { months: 36, price: $38.8644/node-hour, upfront: 0% }
  source: "Cyclenerd/google-cloud-pricing-cost-calculator@fd66b26"
  date: "2026-07-30"

- name: gcp-rtx-pro-6000-x1 # g4-standard-48
  provider: gcp
  region: us-central1
  gpu: rtx-pro-6000
  gpus_per_node: 1
  on_demand: $4.4999/node-hour
  spot: $1.7998/node-hour
  reserved:
    - { months: 12, price: $3.105/node-hour, upfront: 0% }
    - { months: 36, price: $1.9794/node-hour, upfront: 0% }
  source: "Cyclenerd/google-cloud-pricing-cost-calculator@fd66b26"
  date: "2026-07-30"

- name: gcp-l4-x1 # g2-standard-8
  provider: gcp
  region: us-central1
  gpu: l4
  gpus_per_node: 1
  on_demand: $0.8536/node-hour
  spot: $0.4799/node-hour
  reserved:
    - { months: 12, price: $0.5378/node-hour, upfront: 0% }
    - { months: 36, price: $0.3841/node-hour, upfront: 0% }
  source: "Cyclenerd/google-cloud-pricing-cost-calculator@fd66b26"
  date: "2026-07-30"

- name: azure-h100 # Standard_ND96isr_H100_v5
  provider: azure
  region: eastus2
  gpu: h100-sxm
  gpus_per_node: 8
  on_demand: $98.32/node-hour
  spot: $18.169536/node-hour
  source: "anycloud-sh/catalog@62ff0a9"
  date: "2026-05-20"

- name: azure-h100-nvl-x1 # Standard_NC40ads_H100_v5
  provider: azure
  region: eastus2
  gpu: h100-nvl
  gpus_per_node: 1
  on_demand: $6.98/node-hour
  spot: $6.282/node-hour
  source: "anycloud-sh/catalog@62ff0a9"
  date: "2026-05-20"

- name: azure-h200 # Standard_ND96isr_H200_v5
  provider: azure
  region: eastus2
  gpu: h200-sxm
  gpus_per_node: 8
  on_demand: $84.8/node-hour
  source: "anycloud-sh/catalog@62ff0a9"
  date: "2026-05-20"

- name: azure-mi300x # Standard_ND96isr_MI300X_v5
  provider: azure
  region: eastus2
  gpu: mi300x
  gpus_per_node: 8
  on_demand: $48/node-hour
  spot: $8.8704/node-hour
  source: "anycloud-sh/catalog@62ff0a9"
  date: "2026-05-20"

- name: lambda-h100 # gpu_8x_h100_sxm5
  provider: lambda
  region: us-east-1
  gpu: h100-sxm
  gpus_per_node: 8
  on_demand: $31.92/node-hour
  source: "anycloud-sh/catalog"
  date: "2026-05-20"

- name: lambda-h100-x1 # gpu_1x_h100_sxm5
  provider: lambda
  region: us-east-1
  gpu: h100-sxm
  gpus_per_node: 1
  on_demand: $4.29/node-hour
  source: "anycloud-sh/catalog"
  date: "2026-05-20"

- name: lambda-h100-pcie-x1 # gpu_1x_h100_pcie
  provider: lambda
  region: us-east-1
  gpu: h100-pcie
  gpus_per_node: 1
  on_demand: $3.29/node-hour
  source: "anycloud-sh/catalog"
  date: "2026-05-20"

- name: lambda-b200 # gpu_8x_b200_sxm6
  provider: lambda
  region: us-east-1
  gpu: b200
  gpus_per_node: 8
  on_demand: $53.52/node-hour
  source: "anycloud-sh/catalog"
  date: "2026-05-20"

- name: lambda-b200-x1 # gpu_1x_b200_sxm6
  provider: lambda
  region: us-east-1
  gpu: b200
  gpus_per_node: 1
  on_demand: $6.99/node-hour
  source: "anycloud-sh/catalog"
  date: "2026-05-20"

- name: lambda-a100 # gpu_8x_a100_80gb_sxm4
  provider: lambda
  region: us-east-1
  gpu: a100-80gb
  gpus_per_node: 8
  on_demand: $22.32/node-hour
  source: "anycloud-sh/catalog"
  date: "2026-05-20"

- name: digitalocean-mi300x
  provider: digitalocean
  gpu: mi300x
  gpus_per_node: 8
  on_demand: $15.92/node-hour
  source: "docs.digitalocean.com/products/droplets/details/pricing"
  date: "2026-05-28"

- name: digitalocean-mi300x-x1
  provider: digitalocean
  gpu: mi300x
  gpus_per_node: 1
  on_demand: $1.99/node-hour
  source: "docs.digitalocean.com/products/droplets/details/pricing"
  date: "2026-05-28"

# Verda's dated prices are by the GPU. Its SkyPilot catalog gives the node sizes, at the same rates.
- name: verda-h100-x1 # 1H100.80S.32V
  provider: verda
  region: fin-02
  gpu: h100-sxm
  gpus_per_node: 1
  on_demand: $2.29/gpu-hour
  spot: $0.8/gpu-hour
  source: "tardellirs/gpu-pricing@8f09a68"
  date: "2026-05-24"

- name: verda-h200-x2 # 2H200.141S.88V
  provider: verda
  region: fin-02
  gpu: h200-sxm
  gpus_per_node: 2
  on_demand: $3.39/gpu-hour
  spot: $1.19/gpu-hour
  source: "tardellirs/gpu-pricing@8f09a68"
  date: "2026-05-24"

- name: verda-b200-x1 # 1B200.30V
  provider: verda
  region: fin-03
  gpu: b200
  gpus_per_node: 1
  on_demand: $4.89/gpu-hour
  spot: $1.71/gpu-hour
  source: "tardellirs/gpu-pricing@8f09a68"
  date: "2026-05-24"

- name: verda-b300-x4 # 4B300.120V
  provider: verda
  region: fin-03
  gpu: b300
  gpus_per_node: 4
  on_demand: $6.99/gpu-hour
  spot: $2.45/gpu-hour
  source: "tardellirs/gpu-pricing@8f09a68"
  date: "2026-05-24"
