#pragma once

constexpr int STRIDE = 16;
