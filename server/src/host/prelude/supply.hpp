// The structs by which a host makes buffers and images, and hands them to shaders. They are known
// only while those are followed, since most functions that name them have nothing to do with layouts.

struct D3D11_BUFFER_DESC {
    uint32_t ByteWidth; int Usage; uint32_t BindFlags, CPUAccessFlags, MiscFlags, StructureByteStride;
};
struct CD3D11_BUFFER_DESC : D3D11_BUFFER_DESC {
    CD3D11_BUFFER_DESC() {}
    CD3D11_BUFFER_DESC(uint32_t width, uint32_t binding, int usage = 0, uint32_t access = 0,
                       uint32_t flags = 0, uint32_t stride = 0) { StructureByteStride = stride; }
};

struct VkImageViewCreateInfo { CREATE_INFO VkImage image; VkImageViewType viewType; VkFormat format; };
struct VkDescriptorImageInfo { VkSampler sampler; VkImageView imageView; VkImageLayout imageLayout; };
struct VkWriteDescriptorSet {
    int sType; const void* pNext; VkDescriptorSet dstSet;
    uint32_t dstBinding, dstArrayElement, descriptorCount; int descriptorType;
    const VkDescriptorImageInfo* pImageInfo; const void *pBufferInfo, *pTexelBufferView;
};
