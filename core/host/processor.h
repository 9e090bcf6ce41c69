// Asks the processor, and the environment, which kernels to use.
#pragma once

#include <string_view>

#include "core/arch/features.h"
#include "core/ct/bytes.h"

namespace mortise::host {

struct NamedFeature {
  std::string_view name;
  core::Feature feature;
};

// Every feature of every architecture, by the name that MORTISE_MASK_FEATURES and the logs use.
core::Span<const NamedFeature> FeatureNames();

core::Features DetectFeatures();

// Selects the kernels for this processor: none under MORTISE_PORTABLE=1, and none that need a
// feature in the comma-separated MORTISE_MASK_FEATURES. Returns false, and selects none, if that
// list has a name that FeatureNames() lacks.
//
// Whatever the environment says, it also calls EnableDataIndependentTiming (timing.h). So call it
// before starting threads.
[[nodiscard]] bool SelectKernelsFromEnvironment();

}  // namespace mortise::host
