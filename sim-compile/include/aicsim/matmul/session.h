// What REGIST_MATMUL_OBJ does on each kind of core.
#pragma once
#include "aicsim/matmul/object.h"

namespace aicsim::matmul {

// Lives to the end of the scope that registered the objects, and then lets the cube core go.
class Session {
public:
    AICSIM_INLINE ~Session()
    {
        if (AICSIM_CORE_VECTOR && isConnected_) {
            client.Post(Request::Quit);
            copyOnCubeCore = nullptr;
        }
    }

    // `objects` are pairs of a Matmul and its tiling. Returns true on a cube core that has served its vector cores,
    // since the rest of the kernel is theirs.
    template <typename First, typename... Rest>
    AICSIM_INLINE bool Open(AscendC::TPipe*, const __gm__ void* system, First& first, Rest&&... rest)
    {
        static_assert(sizeof...(Rest) < 2 * MOST_OBJECTS, "aicsim: REGIST_MATMUL_OBJ takes at most four objects");
        const void* workspace = const_cast<const void*>(system);
        Server::Runner runners[MOST_OBJECTS] = {};
        Enrol(runners, 0, first, rest...);
        if constexpr (First::IS_SERVED && AICSIM_CORE_CUBE) {
            if (aicsim_vectors_per_cube() > 0) {
                Server().Serve(workspace, runners);
                return true;
            }
        } else if constexpr (First::IS_SERVED) {
            AICSIM_CHECK_ARGUMENT(aicsim_vectors_per_cube() > 0,
                                  "REGIST_MATMUL_OBJ: the kernel's task type has no cube core");
            client.Connect(workspace);
            copyOnCubeCore = ForwardCopy;
            isConnected_ = true;
        }
        return false;
    }

private:
    AICSIM_INLINE static void Enrol(Server::Runner*, uint8_t) {}

    template <typename Matmul>
    AICSIM_INLINE static void Enrol(Server::Runner* runners, uint8_t index, Matmul& object)
    {
        object.Register(index);
        if constexpr (Matmul::IS_SERVED && AICSIM_CORE_CUBE) {
            runners[index] = Matmul::Cube::Run;
        }
    }

    template <typename Matmul, typename Tiling, typename... Rest>
    AICSIM_INLINE static void Enrol(Server::Runner* runners, uint8_t index, Matmul& object, Tiling tiling,
                                    Rest&&... rest)
    {
        object.Init(tiling);
        Enrol(runners, index, object);
        Enrol(runners, index + 1, rest...);
    }

    bool isConnected_ = false;
};

} // namespace aicsim::matmul
