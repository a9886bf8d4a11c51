_target_: vocrec.coding.quantization.ProductQuantization
fragment: 8  # values that become one byte
